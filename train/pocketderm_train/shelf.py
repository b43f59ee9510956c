"""The folder where teachers are kept, so that each is made once and serves many runs."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from pocketderm.description import FORMAT_VERSION
from pocketderm_train.staging import staged

DEFAULT_SHELF = "pocketderm-teachers"


def place_on(shelf: Path, network: str, inputs: object, suffix: str = "") -> Path:
    """A name that changes with `inputs`: whatever would change the teacher, fit for JSON."""
    digest = hashlib.sha256(json.dumps([FORMAT_VERSION, inputs]).encode()).hexdigest()
    return shelf / f"{network}-{digest[:16]}{suffix}"


@contextlib.contextmanager
def shelving(file: Path) -> Iterator[Path]:
    """As `staged`, in a folder that several runs may write to at once."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_name(".lock")), staged(file) as draft:
        yield draft
