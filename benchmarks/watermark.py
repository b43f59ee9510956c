"""Whether models lean on one source's watermark: paint it out of its photos, and onto others'.

python benchmarks/watermark.py DATA MODEL… [--marked dermnet] [--unmarked web] [--split val]

The mark is what the marked source's training photos have in common. Painting it out is OpenCV's
inpainting, which training never uses. The control does the same a quarter of the photo higher.
"""

from collections.abc import Callable
from pathlib import Path

import click
import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pocketderm.photo import Photo, Pixels, read_photo
from pocketderm_bench.examinee import open_model
from pocketderm_train.dataset import read_dataset

_SIDE = 224
_FAINTEST = 0.015  # a change of level that counts as part of the mark


class Mark:
    """Its opacity at each pixel: above 0 where it is white, and below where it is its shadow."""

    def __init__(self, photos: list[Photo]) -> None:
        mean = np.mean([photo.pixels.mean(2) for photo in photos], 0) / 255
        under = ndimage.percentile_filter(mean, 50, size=(41, 1))
        change = np.where(np.abs(mean - under) > _FAINTEST, mean - under, 0)
        change[: 2 * _SIDE // 5] = change[3 * _SIDE // 5 :] = 0
        self.opacity: NDArray[np.float64] = change / np.where(change > 0, 1 - under, under)

    def added(self, pixels: Pixels) -> Pixels:
        opacity = self.opacity[..., None]
        marked = pixels + np.abs(opacity) * (255 * (opacity > 0) - pixels)
        return np.asarray(marked.round(), np.uint8)

    def painted_out(self, pixels: Pixels, shift: int = 0) -> Pixels:
        mask = np.roll(ndimage.binary_dilation(self.opacity != 0, iterations=2), -shift, 0)
        return np.asarray(
            cv2.inpaint(pixels, mask.astype(np.uint8), 3, cv2.INPAINT_TELEA), np.uint8
        )


def is_wide(photo: Photo) -> bool:
    return photo.size[0] >= photo.size[1]


@click.command()
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.argument("models", nargs=-1, required=True)
@click.option("--marked", default="dermnet")
@click.option("--unmarked", default="web")
@click.option("--split", default="test")
def watermark(data: Path, models: list[str], marked: str, unmarked: str, split: str) -> None:
    dataset = read_dataset(data)

    def read(source: str, split: str) -> tuple[list[Photo], list[str]]:
        samples = [s for s in dataset.split(split) if s.columns["source"] == source]
        return [read_photo(p, _SIDE) for p in dataset.paths(samples)], [s.label for s in samples]

    known, _ = read(marked, "train")
    marks = {wide: Mark([p for p in known if is_wide(p) == wide]) for wide in (True, False)}
    cases: list[tuple[str, str, Callable[[Mark, Pixels], Pixels]]] = [
        (marked, "as it is", lambda _, pixels: pixels),
        (marked, "mark painted out", Mark.painted_out),
        (marked, "control", lambda mark, pixels: mark.painted_out(pixels, _SIDE // 4)),
        (unmarked, "as it is", lambda _, pixels: pixels),
        (unmarked, "mark added", Mark.added),
    ]
    examinees = {name: open_model(name) for name in models}
    for source, case, change in cases:
        photos, truth = read(source, split)
        changed = [change(marks[is_wide(photo)], photo.pixels) for photo in photos]
        for name, model in examinees.items():
            side, labels = model.description.input_size, model.description.labels
            results = [model.judge([read_photo(pixels, side)])[0] for pixels in changed]
            chances = np.array([list(result.probabilities.values()) for result in results])
            accuracy = np.mean(np.array(labels)[chances.argmax(1)] == truth)
            means = ", ".join(f"{k} {p:.3f}" for k, p in zip(labels, chances.mean(0), strict=True))
            print(f"{source}, {case}, n = {len(truth)}: {name}: accuracy {accuracy:.3f}; {means}")


if __name__ == "__main__":
    watermark()
