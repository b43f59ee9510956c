"""The folder where teachers are kept, so that each is made once and serves many runs."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from pocketderm.description import FORMAT_VERSION
from pocketderm_train.settings import Settings
from pocketderm_train.staging import staged

DEFAULT_SHELF = "pocketderm-teachers"


def place_on(shelf: Path, network: str, settings: Settings, data_digest: str, suffix: str) -> Path:
    """A file's name, which changes with anything that would change the teacher."""
    inputs = json.dumps([FORMAT_VERSION, settings.model_dump(), data_digest])
    return shelf / f"{network}-{hashlib.sha256(inputs.encode()).hexdigest()[:16]}{suffix}"


@contextlib.contextmanager
def shelving(file: Path) -> Iterator[Path]:
    """As `staged`, in a folder that several runs may write to at once."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_name(f".{file.name}.lock")), staged(file) as draft:
        yield draft
