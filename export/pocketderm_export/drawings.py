"""Drawn pictures of marked skin, for examples, test vectors and benchmarks. They show nobody."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

Pattern = Literal["spots", "ring", "band"]
Colour = tuple[int, int, int]

PATTERNS: tuple[Pattern, ...] = ("spots", "ring", "band")
TONES: tuple[Colour, ...] = ((222, 176, 152), (190, 138, 106), (140, 96, 70), (92, 62, 46))

_REDNESS = np.array([0.92, 0.56, 0.6], np.float32)  # what a full mark leaves of R, G and B


def draw_skin(pattern: Pattern, size: tuple[int, int], seed: int = 0) -> Image.Image:
    """Shaded, grainy skin with red marks. The seed picks the tone and places the marks."""
    rng = np.random.default_rng(seed)
    marks = _marks(pattern, size, rng) * (0.85 + 0.2 * _clouds(size, 60, rng))
    light = 1 + sum(
        depth * _clouds(size, n, rng) for n, depth in ((3, 0.07), (14, 0.02), (150, 0.025))
    )
    skin = np.asarray(TONES[seed % len(TONES)], np.float32) * np.asarray(light)[..., None]
    skin *= 1 + marks[..., None] * (_REDNESS - 1)
    skin += 2 * rng.standard_normal((size[1], size[0], 1), np.float32)  # a sensor's noise
    return Image.fromarray(skin.clip(0, 255).astype(np.uint8))


def _marks(
    pattern: Pattern, size: tuple[int, int], rng: np.random.Generator
) -> NDArray[np.float32]:
    """Where the skin is red, 0 to 1."""
    if pattern == "spots":
        centres = rng.uniform(0.08, 0.92, (30, 2))
    elif pattern == "ring":
        angles = rng.uniform(0, 2 * np.pi, 260)
        radii = rng.uniform(0.2, 0.3) + rng.normal(0, 0.01, (260, 1))
        centres = rng.uniform(0.42, 0.58, 2) + radii * np.stack([np.cos(angles), np.sin(angles)], 1)
    else:
        along = rng.uniform(0.1, 0.9, 7).repeat(16)
        slope = rng.uniform(-0.5, 0.5)
        centres = np.stack([along, 0.5 + slope * (along - 0.5)], 1) + rng.normal(0, 0.035, (112, 2))
    side = min(size)
    mask = Image.new("L", size)
    pen = ImageDraw.Draw(mask)
    for x, y in centres * size:
        pen.circle((x, y), side * rng.uniform(0.008, 0.022), int(rng.integers(150, 256)))
    return np.asarray(mask.filter(ImageFilter.GaussianBlur(side * 0.005)), np.float32) / np.float32(
        255
    )


def _clouds(size: tuple[int, int], cells: int, rng: np.random.Generator) -> NDArray[np.float32]:
    """Smooth noise of about unit deviation, with `cells` bumps along each side."""
    coarse = Image.fromarray(rng.standard_normal((cells, cells), np.float32))
    return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))
