"""Finding the photos in a folder."""

from collections.abc import Iterator
from pathlib import Path

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".heic", ".heif", ".hif", ".avif"}
    | {".png", ".webp", ".gif", ".bmp", ".tif", ".tiff"}
)


def visible_entries(folder: Path) -> list[Path]:
    """A folder's entries in name order, without hidden ones such as macOS's `._*` companions."""
    return sorted(
        entry
        for entry in folder.iterdir()
        if not entry.name.startswith(".") and entry.name != "__MACOSX"
    )


def find_photos(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every file named like a photo, at any depth, in name order. Links are followed."""
    real = folder.resolve()
    if real in _above:  # a link back to a parent
        return
    for entry in visible_entries(folder):
        if entry.is_dir():
            yield from find_photos(entry, _above | {real})
        elif entry.suffix.lower() in PHOTO_SUFFIXES:
            yield entry
