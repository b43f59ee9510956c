"""Any Pillow mode and colour profile to opaque 8-bit sRGB."""

import functools
import io
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from pocketderm.errors import PhotoError

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

BACKGROUND = (128, 128, 128)
"""What shows through transparency. Mid-grey makes a photo neither too dark nor too bright."""


def opaque_8bit(image: Image.Image) -> Image.Image:
    """Return the image in mode L, RGB or CMYK, which can be resized and colour-managed."""
    if image.mode.startswith("I;16"):  # `convert` would clip these to white
        return Image.fromarray(((np.asarray(image, np.uint32) + 128) // 257).astype(np.uint8))
    if image.mode in ("I", "F"):
        raise PhotoError("32-bit pixels have no fixed range: save the photo with 8 or 16 bits")
    if image.has_transparency_data:
        foreground = image.convert("RGBA")
        flat = Image.new("RGB", image.size, BACKGROUND)
        flat.paste(foreground, mask=foreground)
        return flat
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the embedded ICC profile. As in a browser, no usable profile means sRGB."""
    transform = _transform(profile, image.mode) if isinstance(profile, bytes) else None
    return transform.apply(image) if transform else image.convert("RGB")


@functools.lru_cache(maxsize=8)  # building one takes longer than the network
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.ImageCmsTransform(
            source, ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")), mode, "RGB"
        )
    except (OSError, ValueError):
        return None
