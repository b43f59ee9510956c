"""Any Pillow mode and colour profile to opaque 8-bit sRGB."""

import functools
import io
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from pocketderm.errors import PhotoError

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

BACKGROUND = (128, 128, 128)
"""What shows through transparency. Mid-grey makes a photo neither too dark nor too bright."""

# A HEIC may name its colours by the codes of ITU-T H.273, in place of a profile.
_HDR_CURVES = (16, 18)
_TO_SRGB = {  # of linear light, from BT.2020 and from Display P3
    9: ((1.6605, -0.5876, -0.0728), (-0.1246, 1.1329, -0.0083), (-0.0182, -0.1006, 1.1187)),
    12: ((1.2249, -0.2249, 0), (-0.0421, 1.0421, 0), (-0.0196, -0.0786, 1.0983)),
}
_LEVELS = np.linspace(0, 1, 256)
_LINEAR = np.where(_LEVELS < 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)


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


def to_srgb(image: Image.Image, info: Mapping[Any, Any]) -> Image.Image:
    """Apply the colour space in a file's `info`. As in a browser, no usable one means sRGB."""
    profile, codes = info.get("icc_profile"), info.get("nclx_profile") or {}
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    if codes.get("transfer_characteristics") in _HDR_CURVES:
        raise PhotoError("an HDR (PQ or HLG) picture has no standard colours: save it as a JPEG")
    if matrix := _TO_SRGB.get(codes.get("color_primaries", 0)):
        light = _LINEAR[np.asarray(image.convert("RGB"))] @ np.transpose(matrix)
        return Image.fromarray(np.interp(light, _LINEAR, range(256)).round().astype(np.uint8))
    return image.convert("RGB")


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
