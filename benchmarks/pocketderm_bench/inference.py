"""Running models over photos, clean or corrupted, a few at a time so that memory stays flat."""

import hashlib
import importlib.metadata
from collections.abc import Iterator, Sequence
from pathlib import Path

from joblib import Parallel, cpu_count, delayed

from pocketderm import PhotoError
from pocketderm.parallel import in_order
from pocketderm.photo import Photo, Pixels, read_photo
from pocketderm_bench import corruptions
from pocketderm_bench.answers import Answers
from pocketderm_bench.corruption_cache import CorruptionCache
from pocketderm_bench.examinee import BATCH, Examinee
from pocketderm_train.progress import say, track

_PICTURES = "pictures"
_PHOTOS_PER_CORE = 4  # corrupted ahead of the models; each takes 11 MB


def answer_clean(model: Examinee, paths: Sequence[Path]) -> tuple[Answers, dict[int, str]]:
    """Answers for the photos that can be read, and by position why each other one can't."""

    def read(path: Path) -> Photo | PhotoError:
        try:
            return read_photo(path, model.description.input_size)
        except PhotoError as error:
            return error

    parts = []
    errors: dict[int, str] = {}
    starts = range(0, len(paths), BATCH)
    for start in track(starts, len(starts), f"Judging {len(paths)} photos"):
        batch = dict(enumerate(in_order(read, paths[start : start + BATCH]), start))
        errors |= {row: str(p) for row, p in batch.items() if isinstance(p, PhotoError)}
        parts.append(model.answer([p for p in batch.values() if isinstance(p, Photo)]))
    return Answers.join(parts), errors


def answer_corrupted(
    models: Sequence[Examinee], paths: Sequence[Path], cache: CorruptionCache
) -> list[Answers]:
    """Each model's answers, [photos, corruptions, severities]. What is cached is not redone."""
    if cache.gigabytes:
        say(f"Corrupted pictures of the photos are kept in {cache.folder} ({cache.gigabytes:g} GB)")
    library, release = corruptions.library(), importlib.metadata.version("pocketderm")
    keys = [_photo_key(path, library) for path in paths]
    names = [_key(model.digest(), release) for model in models]
    found = {(key, name): cache.read(key, name) for key in keys for name in names}
    wanted = {
        key: path
        for key, path in zip(keys, paths, strict=True)
        if any(found[key, name] is None for name in names)
    }
    in_use = set(keys)
    doing = (
        f"Judging 75 corruptions of {len(wanted)} photos ({len(in_use) - len(wanted)} done before)"
    )
    for key, pictures in track(_pictures(wanted, cache, in_use), len(wanted), doing):
        size = read_photo(wanted[key], corruptions.SIDE).size
        for model, name in zip(models, names, strict=True):
            if found[key, name] is None:
                records = model.answer(_prepared(pictures, model, size)).records
                found[key, name] = records = records.reshape(1, *pictures.shape[:2])
                cache.write(key, name, records, in_use)
    done = {entry: records for entry, records in found.items() if records is not None}
    return [
        Answers.join([Answers(model.description.labels, done[key, name]) for key in keys])
        for model, name in zip(models, names, strict=True)
    ]


def _pictures(
    photos: dict[str, Path], cache: CorruptionCache, in_use: set[str]
) -> Iterator[tuple[str, Pixels]]:
    """Each photo's corruptions: from the cache, or else made in a process for each core."""
    missing = []
    for key in photos:
        if (pictures := cache.read(key, _PICTURES)) is None:
            missing.append(key)
        else:
            yield key, pictures
    cores = max(1, min(cpu_count(), len(missing)))
    step = _PHOTOS_PER_CORE * cores
    for keys in (missing[start : start + step] for start in range(0, len(missing), step)):
        clean = [read_photo(photos[key], corruptions.SIDE).pixels for key in keys]
        made = Parallel(cores, return_as="generator")(map(delayed(corruptions.corrupt), clean))
        for key, fresh in zip(keys, made, strict=True):
            cache.write(key, _PICTURES, fresh, in_use)
            yield key, fresh


def _prepared(pictures: Pixels, model: Examinee, size: tuple[int, int]) -> list[Photo]:
    """Resized as any photo is. They keep the photo's own size, for the check on it."""

    def prepare(picture: Pixels) -> Photo:
        return Photo(read_photo(picture, model.description.input_size).pixels, size)

    return list(in_order(prepare, pictures.reshape(-1, *pictures.shape[2:])))


def _photo_key(path: Path, library: str) -> str:
    photo = read_photo(path, corruptions.SIDE)
    return _key(hashlib.sha256(photo.pixels.tobytes()).hexdigest(), str(photo.size), library)


def _key(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
