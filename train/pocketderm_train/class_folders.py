"""A folder per class, which may stand inside a folder per split."""

from pathlib import Path

from pocketderm.folders import PHOTO_SUFFIXES, find_photos, visible_entries
from pocketderm_train.errors import DataError
from pocketderm_train.samples import KNOWN_SPLITS, SPLITS, LeftOut, Reason, Sample, split_named


def read_class_folders(root: Path) -> tuple[list[Sample], list[LeftOut]]:
    """The labelled photos, and those that lie beside the classes' folders."""
    samples, loose = [], []
    for parent, split in _parents(root).items():
        for entry in visible_entries(parent):
            if entry.is_dir():
                images = [photo.relative_to(root).as_posix() for photo in find_photos(entry)]
                samples += [Sample(image, entry.name, split=split) for image in images]
            elif entry.suffix.lower() in PHOTO_SUFFIXES:
                image = entry.relative_to(root).as_posix()
                if split == "unknown":
                    samples.append(Sample(image, split, split=split))
                else:
                    loose.append(LeftOut(image, Reason.UNLABELLED, "it is in no class's folder"))
    return samples, loose


def _parents(root: Path) -> dict[Path, str]:
    """The folders that hold the classes, each with its split."""
    folders = _subfolders(root)
    if [folder.name.lower() for folder in folders] == ["images"] and _subfolders(folders[0]):
        return _parents(folders[0])  # as SD-198 is shipped
    splits = {folder: split_named(folder.name) or "" for folder in folders}
    known = [folder for folder, split in splits.items() if split in KNOWN_SPLITS]
    if not known:
        return {root: ""}
    for folder, split in splits.items():
        if not split and any(find_photos(folder)):
            raise DataError(
                f"{folder}: beside `{known[0].name}`, expected one of {', '.join(SPLITS)}"
            )
    return {folder: split for folder, split in splits.items() if split}


def _subfolders(folder: Path) -> list[Path]:
    return [entry for entry in visible_entries(folder) if entry.is_dir()]
