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
    """Every file named like a photo, at any depth, in name order. Links are followed.

    A folder that can't be listed is given in its photos' place, so that reading it names the cause.
    """
    real = folder.resolve()
    if real in _above:  # a link back to a parent
        return
    try:
        entries = [(entry, entry.is_dir()) for entry in visible_entries(folder)]
    except OSError:
        yield folder
        return
    for entry, is_folder in entries:
        if is_folder:
            yield from find_photos(entry, _above | {real})
        elif entry.suffix.lower() in PHOTO_SUFFIXES:
            yield entry
