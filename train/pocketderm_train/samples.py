"""One photo of a data set: used, or left out for a reason."""

import unicodedata
from dataclasses import dataclass, field
from enum import StrEnum

KNOWN_SPLITS = ("train", "val", "test")
SPLITS = (*KNOWN_SPLITS, "unknown")
"""`unknown` holds conditions that the model must never be taught, and should reject."""

_SPLIT_NAMES = {split: split for split in SPLITS} | {
    "training": "train",
    "valid": "val",
    "validation": "val",
    "dev": "val",
    "testing": "test",
    "holdout": "test",
}


@dataclass(frozen=True)
class Sample:
    """One labelled photo. What the data doesn't say is an empty string."""

    image: str
    """Path from the data set's root."""
    label: str
    condition: str = ""
    """A finer diagnosis within the label."""
    group: str = ""
    """A patient or lesion. A group never spans two splits."""
    split: str = ""
    columns: dict[str, str] = field(default_factory=dict, hash=False)
    """The label file's other cells, such as `source` and `skin_type`, by lower-case name."""


class Reason(StrEnum):
    UNREADABLE = "unreadable"
    CONFLICT = "conflicting labels"
    LEAK = "leak between splits"
    REPEATED = "listed twice"
    UNLABELLED = "no label"
    IGNORED = "ignored by the label map"


@dataclass(frozen=True)
class LeftOut:
    image: str
    reason: Reason
    detail: str


def name_key(name: str) -> str:
    """The same for labels, groups or conditions that differ only by case or spaces."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in letters if not c.isspace() and unicodedata.category(c) != "Cf")


def split_named(name: str) -> str | None:
    """The split that a cell or a folder means by "Validation" or "train_set"."""
    return _SPLIT_NAMES.get(name_key(name).removesuffix("set").rstrip("_-"))
