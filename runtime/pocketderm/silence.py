"""Keeping engines' and converters' chatter out of a command's output."""

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """Discard all that is printed, by native code too. It affects every thread of the process."""
    with contextlib.ExitStack() as stack:
        sink = stack.enter_context(Path(os.devnull).open("wb"))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        for descriptor, stream in ((1, sys.stdout), (2, sys.stderr)):
            stream.flush()
            original = os.dup(descriptor)
            stack.callback(os.close, original)
            stack.callback(os.dup2, original, descriptor)
            stack.callback(stream.flush)
            os.dup2(sink.fileno(), descriptor)
        yield
