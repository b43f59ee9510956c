"""The Python runtime's answers, for the Kotlin tests and benchmark to compare with.

    python reference.py MODEL_FOLDER

Each line of input is a JSON list: a method of `Reference`, then its arguments. Each gets one line.
"""

import base64
import functools
import json
import sys
import time
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from PIL import ExifTags, Image

import pocketderm
from pocketderm.photo import read_photo

Reply: TypeAlias = dict[str, Any]

# How a camera stores the upright scene under each EXIF orientation.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


class Reference:
    def __init__(self, folder: Path) -> None:
        self.load = functools.cache(lambda suffix: pocketderm.load(folder / f"model.{suffix}"))
        self.model = self.load("tflite")

    def describe(self) -> Reply:
        return self.model.description.to_json()

    def pixels(self, photo: str, side: int) -> Reply:
        return {"pixels": base64.b64encode(read_photo(photo, side).pixels.tobytes()).decode()}

    def predict(self, photo: str) -> Reply:
        return self.model.predict(photo).to_json()

    def measure(self, suffix: str, photo: str) -> Reply:
        """Nanoseconds from file to verdict, on the clock and on this thread's processor."""
        model = self.load(suffix)
        wall, cpu = time.perf_counter_ns(), time.thread_time_ns()
        model.predict(photo)
        return {"cpu": time.thread_time_ns() - cpu, "wall": time.perf_counter_ns() - wall}

    def draw(self, path: str, width: int, height: int, orientation: int) -> Reply:
        """Save a blotchy, grainy scene that is width × height when upright."""
        random = np.random.default_rng(0)
        blotches = Image.fromarray(random.integers(40, 216, (24, 32, 3), np.uint8))
        scene = np.asarray(blotches.resize((width, height)))
        picture = Image.fromarray(scene + random.integers(0, 12, (height, width, 1), np.uint8))
        if orientation in STORED:
            picture = picture.transpose(STORED[orientation])
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        picture.save(path, quality=92, exif=exif)
        return {}

    def draw_grey(self, path: str, options: dict[str, Any]) -> Reply:
        """Save noise in a frame of the grey that a JPEG decoder paints where data is missing."""
        noise = np.random.default_rng(0).integers(0, 256, (400, 500, 3), np.uint8)
        framed = np.pad(noise, ((33, 33), (33, 33), (0, 0)), constant_values=128)
        Image.fromarray(framed).save(path, **options)
        return {}


if __name__ == "__main__":
    reference = Reference(Path(sys.argv[1]))
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(reference, method)(*arguments)), flush=True)
