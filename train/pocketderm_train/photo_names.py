"""From what a label file calls a photo to the file that it means."""

import filecmp
import functools
import os
import unicodedata
from collections import defaultdict
from pathlib import Path, PurePosixPath

from pocketderm.folders import PHOTO_SUFFIXES, find_photos
from pocketderm_train.errors import DataError


class PhotoNames:
    """The photos under a folder, which is searched only if a name is not a path from it."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def find(self, name: str) -> str:
        """The photo's path from the root. A name that fits no file is given back as it is.

        A name may lack its extension or its first folders, have more of those (it was written on
        another computer), or be in other letter case.
        """
        name = PurePosixPath(name.replace("\\", "/")).as_posix()
        if os.path.isfile(self.root / name):  # noqa: PTH113 (`Path.is_file` raises on a long name)
            inside = (self.root / name).is_relative_to(self.root)
            return (self.root / name).relative_to(self.root).as_posix() if inside else name
        *folders, last = _key(name).split("/")
        depths = {
            path: min(len(folders), len(theirs))
            for path, theirs in self._by_name.get(last, ())
            if all(a == b for a, b in zip(folders[::-1], theirs[::-1], strict=False))
        }
        fits = [path for path, depth in depths.items() if depth == max(depths.values())]
        for other in fits[1:]:
            if not filecmp.cmp(self.root / fits[0], self.root / other, shallow=False):
                raise DataError(
                    f"'{name}' could be {fits[0]} or {other}; give its whole path, or --images"
                )
        return fits[0] if fits else name

    def has(self, name: str) -> bool:
        """Whether some photo goes by the last part of this name."""
        return _key(name.replace("\\", "/")).rpartition("/")[2] in self._by_name

    @functools.cached_property
    def _by_name(self) -> dict[str, list[tuple[str, list[str]]]]:
        """Paths and their folders, by the file's name with and without its extension."""
        index = defaultdict(list)
        for photo in find_photos(self.root):
            if photo.suffix.lower() in PHOTO_SUFFIXES:
                path = photo.relative_to(self.root).as_posix()
                *folders, last = _key(path).split("/")
                for key in (last, last.rpartition(".")[0]):
                    index[key].append((path, folders))
        return dict(index)


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()  # macOS stores accents decomposed
