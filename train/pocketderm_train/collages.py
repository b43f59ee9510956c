"""Generated pictures of no skin, which stand in for outliers where the user has none.

They are textured shapes piled on each other. Such "dead leaves" have much of the statistics of
everyday photos (Lee, Mumford and Huang 2001; Baradad et al. 2021).
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

_SIDE = 256


def write_collages(folder: Path, count: int) -> Path:
    folder.mkdir(exist_ok=True)
    for number in range(count):
        collage(np.random.default_rng(number)).save(folder / f"{number}.jpg", quality=90)
    return folder


def collage(chance: np.random.Generator) -> Image.Image:
    """Half are in the browns of wood, fur and food, so that colour alone doesn't tell them."""
    greys = chance.uniform(0.05, 0.95, (5, 1))
    cast = np.array([0.25, 0, -0.25]) * greys * (chance.random() < 0.5)
    palette = greys + cast + chance.normal(0, chance.uniform(0.02, 0.16), (5, 3))
    fills = [_texture(colour, chance) for colour in palette]
    picture, count = fills[0].copy(), round(np.exp(chance.uniform(1, 5.5)))
    kinds = chance.choice(["ellipse", "rectangle", "polygon", "line"], 2)
    for radius in np.sort(_SIDE * 0.4 * chance.uniform(0.2, 1, count) ** 2.5)[::-1]:
        mask = Image.new("L", picture.size)
        draw, centre = ImageDraw.Draw(mask), chance.uniform(0, _SIDE, 2)
        corners = centre + radius * chance.normal(0, 1, (4, 2))
        if (kind := chance.choice(kinds)) == "line":
            ends = centre + 4 * (corners[:2] - centre)
            draw.line(ends.ravel().tolist(), 255, int(chance.integers(1, 7)))
        else:
            box = np.array([corners.min(0), corners.max(0)])
            getattr(draw, kind)((corners if kind == "polygon" else box).ravel().tolist(), 255)
        picture.paste(0, (2, 2), mask.point(lambda level: level // 2))  # its shadow
        picture.paste(fills[chance.integers(len(fills))], mask=mask)
    return picture.filter(ImageFilter.GaussianBlur(chance.uniform(0, 1.2)))


def _texture(colour: NDArray[np.float64], chance: np.random.Generator) -> Image.Image:
    """Grain at three scales, each stretched at random: bark, fur, gravel or plain shading."""
    light = np.zeros((_SIDE, _SIDE))
    for finest in (6, 40, 200):
        noise = chance.standard_normal(chance.integers(2, finest, 2), np.float32)
        enlarged = Image.fromarray(noise).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
        light += 0.3 * chance.random() ** 2 * np.asarray(enlarged)
    return Image.fromarray((255 * colour * np.exp(light)[..., None]).clip(0, 255).astype(np.uint8))
