"""Drawing a result's heat map over its photo."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pocketderm.photo import PhotoSource, read_photo

_SIDE = 640
_TINT = (0, 200, 255)  # a colour that skin never has, so it can't be taken for redness
_MAX_OPACITY = 0.6


def overlay(source: PhotoSource, heatmap: NDArray[np.float32]) -> Image.Image:
    """The upright photo, 640 px on its long side, tinted where the heat map is high."""
    photo = read_photo(source, _SIDE)
    width, height = (max(1, round(_SIDE * side / max(photo.size))) for side in photo.size)
    picture = Image.fromarray(photo.pixels).resize((width, height))
    opacity = np.nan_to_num(heatmap).clip(0, 1) * _MAX_OPACITY * 255
    picture.paste(_TINT, mask=Image.fromarray(opacity.astype(np.uint8)).resize(picture.size))
    return picture
