"""What an audit found, for a program and for a person."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pocketderm.text import printable
from pocketderm_train.dataset import Dataset
from pocketderm_train.samples import SPLITS, LeftOut, Reason
from pocketderm_train.shortcuts import Shortcut

_MAX_VALUES = 3


@dataclass(frozen=True)
class Audit:
    dataset: Dataset
    """The photos that may be used, each with its group and split."""
    read: int
    """How many of the data set's files were decoded."""
    left_out: tuple[LeftOut, ...]
    duplicates: tuple[tuple[str, ...], ...]
    """The files of each picture that is there more than once."""
    thin_classes: dict[str, int]
    """The labels that get no coverage guarantee of their own, with their `val` groups."""
    val_groups_needed: int
    shortcuts: tuple[Shortcut, ...]
    notes: tuple[str, ...]
    """Sentences that belong beside any figure measured on this data."""
    obstacles: tuple[str, ...]
    """Why `train` would refuse this data."""

    def counts(self) -> dict[str, dict[str, int]]:
        """Photos by label, then by split."""
        counts = Counter((sample.label, sample.split) for sample in self.dataset.samples)
        labels = sorted({label for label, _ in counts})
        return {label: {split: counts[label, split] for split in SPLITS} for label in labels}

    def to_json(self) -> dict[str, Any]:
        return {
            "read": self.read,
            "used": len(self.dataset.samples),
            "counts": self.counts(),
            "left_out_counts": dict(Counter(str(photo.reason) for photo in self.left_out)),
            "left_out": [
                {"image": photo.image, "reason": str(photo.reason), "detail": photo.detail}
                for photo in self.left_out
            ],
            "duplicates": [list(files) for files in self.duplicates],
            "thin_classes": self.thin_classes,
            "shortcuts": [
                dataclasses.asdict(rule) | {"values": list(rule.values)} for rule in self.shortcuts
            ],
            "notes": list(self.notes),
            "obstacles": list(self.obstacles),
        }

    def lines(self, most: int | None = None) -> list[str]:
        """The findings as text that is safe in a terminal, with at `most` so many of each kind."""
        used, left = len(self.dataset.samples), len(self.left_out)
        lines = [f"Read {self.read:,} photos: {used:,} can be used, and {left:,} are left out."]
        for title, items in self._sections():
            if items:
                lines += [f"{title} ({len(items):,}):", *(f"  {item}" for item in items[:most])]
            if most is not None and len(items) > most:
                lines.append(f"  and {len(items) - most:,} more, which `pocketderm audit` lists")
        if self.thin_classes:
            thin = ", ".join(f"{label} ({n})" for label, n in self.thin_classes.items())
            lines += [
                f"Too thin to calibrate, with fewer than {self.val_groups_needed} val groups, "
                f"and so with no coverage guarantee of their own ({len(self.thin_classes):,}):",
                f"  {thin}",
            ]
        return [printable(line) for line in (*lines, *self.notes)]

    def _sections(self) -> Iterator[tuple[str, Sequence[str]]]:
        for reason in Reason:
            photos = [f"{p.image}: {p.detail}" for p in self.left_out if p.reason is reason]
            yield f"Left out, {reason}", photos
        yield "Duplicates, never on both sides of a split", [*map(" = ".join, self.duplicates)]
        yield "Shortcuts that a model may learn instead of skin", [*map(_rule, self.shortcuts)]


def _rule(rule: Shortcut) -> str:
    values = ", ".join(rule.values[:_MAX_VALUES])
    if more := len(rule.values[_MAX_VALUES:]):
        values += f" and {more} more"
    return (
        f"{rule.column} predicts {rule.label}: {values} in {rule.share_of_label:.0%} of its "
        f"groups and {rule.share_of_others:.0%} of the others, as in {rule.example}"
    )
