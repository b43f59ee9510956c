"""How many edited copies the audit finds, and how many photos it takes for another group's.

python benchmarks/copy_finding.py DATA…
"""

import io
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from pocketderm.photo import read_photo
from pocketderm_train.copies import find_copies, thumbnails_of
from pocketderm_train.dataset import read_dataset

SIDE, EDITED, FRAMED = 160, 200, 1000

Edit = Callable[[Image.Image], Image.Image]
rng = np.random.default_rng(0)


def posed(image: Image.Image) -> Image.Image:
    return image.transpose(Image.Transpose(int(rng.integers(7))))


def masked(image: Image.Image) -> Image.Image:
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).ellipse((0, 0, *image.size), 255)
    return Image.composite(image, Image.new("RGB", image.size), mask)


EDITS: dict[str, tuple[Edit, int]] = {  # and the JPEG quality at which the result is saved
    "flipped or turned": (posed, 90),
    "that, and halved": (lambda image: posed(image).reduce(2), 75),
    "that, at quality 30": (posed, 30),
    "darkened by 30%": (lambda image: ImageEnhance.Brightness(image).enhance(0.7), 90),
    "tilted": (lambda image: image.rotate(rng.uniform(-45, 45), Image.Resampling.BILINEAR), 90),
    "5% cut from each edge": (lambda image: ImageOps.crop(image, min(image.size) // 20), 90),
}
FRAMES: dict[str, Edit] = {
    "black corners": lambda image: image.rotate(17),
    "black bars": lambda image: ImageOps.pad(image.resize((320, 180)), (320, 320)),
    "a round mask": masked,
}


def edited(path: Path, edit: Edit, quality: int) -> bytes:
    stream = io.BytesIO()
    with Image.open(path) as image:
        edit(image.convert("RGB")).save(stream, "JPEG", quality=quality)
    return stream.getvalue()


def thumbnails(photos: Iterable[Path | bytes]) -> list[tuple[bytes, ...]]:
    return [thumbnails_of(read_photo(photo, SIDE)) for photo in photos]


def copies(pictures: Sequence[tuple[bytes, ...]]) -> list[list[int]]:
    return find_copies(pictures, [str(n) for n in range(len(pictures))])


for data in sys.argv[1:]:
    dataset = read_dataset(data)
    samples, paths = dataset.samples, dataset.paths(dataset.samples)
    originals = thumbnails(paths)
    found = copies(originals)
    across = [same for same in found if len({samples[n].group for n in same}) > 1]
    print(f"{data}: {len(paths)} photos, {len(found)} sets of copies, {len(across)} across groups")
    for same in across:
        print("   ", *(samples[n].image for n in same))
    chosen = rng.permutation(len(paths))[:EDITED]
    for name, (edit, quality) in EDITS.items():
        changed = thumbnails(edited(paths[n], edit, quality) for n in chosen)
        sets = copies([*(originals[n] for n in chosen), *changed])
        hits = sum(n + len(chosen) in same for same in sets for n in same)
        print(f"  {name}: {hits} of {len(chosen)} found")
    copied = {n for same in found for n in same}
    distinct = [n for n in rng.permutation(len(paths)) if n not in copied][:FRAMED]
    for name, frame in FRAMES.items():
        sets = copies(thumbnails(edited(paths[n], frame, 90) for n in distinct))
        mistaken = sum(len(s) for s in sets if len({samples[distinct[n]].group for n in s}) > 1)
        print(f"  all given {name}: {mistaken} of {len(distinct)} taken for another group's")
