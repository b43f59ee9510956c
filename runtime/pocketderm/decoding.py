"""A photo file's bytes to a whole Pillow image, decoded no larger than it needs to be."""

import io
import math
import re
import threading
from dataclasses import dataclass

import simplejpeg
from PIL import Image, ImageFile, JpegImagePlugin, UnidentifiedImageError

from pocketderm.errors import PhotoError

MAX_BYTES = 200 * 2**20
MAX_PIXELS = 250_000_000  # above a 200 MP phone photo

# An allow-list: some of Pillow's other plugins start outside programs. The first three load
# without Pillow importing all the rest.
_PILLOW_FORMATS = ("PNG", "GIF", "BMP", "WEBP", "AVIF", "TIFF")

# libjpeg's words for picture data that is missing or garbled. It paints such parts grey.
_JPEG_DAMAGE = re.compile("premature end|bad (huffman|arithmetic) code|instead of RST", re.I)

# A JPEG is decoded to at least this multiple of the target, so that the anti-aliasing filter,
# not the decoder's scaling, shapes the result.
_HEADROOM = 1.5


@dataclass(frozen=True)
class Decoded:
    """Pixels as stored, before any turn or colour conversion."""

    image: Image.Image
    size: tuple[int, int]
    """Width and height of the photo at full size."""
    reduction: int = 1
    """Photo pixels per decoded pixel, along each side."""


def check_file_size(size: int) -> None:
    if size > MAX_BYTES:
        raise PhotoError(f"the file is over the limit of {MAX_BYTES >> 20} MB")


def decode(data: bytes, target_side: int) -> Decoded:
    """Decode the main picture. The format is told by content, never by the file's name."""
    if not data:
        raise PhotoError("the file is empty")
    check_file_size(len(data))
    try:
        image = _open(data)
        if image.width * image.height > MAX_PIXELS:
            raise PhotoError(
                f"{image.width}×{image.height} pixels is over the limit of {MAX_PIXELS // 10**6} MP"
            )
        if isinstance(image, JpegImagePlugin.JpegImageFile):
            return _decode_jpeg(data, image, target_side)
        load_whole(image)
    except PhotoError:
        raise
    except UnidentifiedImageError:
        raise PhotoError(
            "not a photo: expected JPEG, HEIC, PNG, WebP, AVIF, GIF, BMP or TIFF"
        ) from None
    except (Image.DecompressionBombError, MemoryError) as error:
        raise PhotoError(f"too many pixels to decode: {error}") from error
    except Exception as error:  # decoders answer bad bytes with a dozen exception types
        detail = " ".join(str(error).split())
        raise PhotoError(f"the picture is cut short or damaged ({detail})") from error
    return Decoded(image, image.size)


_loading: list[bool] = []  # for each load under way, the setting that it found
_loading_lock = threading.Lock()


def load_whole(image: Image.Image) -> None:
    """`image.load()`, strict even in a program that has told Pillow to accept half a picture."""
    with _loading_lock:
        _loading.append(ImageFile.LOAD_TRUNCATED_IMAGES)
        ImageFile.LOAD_TRUNCATED_IMAGES = False
    try:
        image.load()
    finally:
        with _loading_lock:
            ImageFile.LOAD_TRUNCATED_IMAGES = _loading.pop()


def _open(data: bytes) -> Image.Image:
    """Read the header. Phones' formats skip `Image.open`, which refuses a 200 MP photo."""
    stream = io.BytesIO(data)
    if data.startswith(b"\xff\xd8\xff"):
        return JpegImagePlugin.JpegImageFile(stream)
    if data[4:8] == b"ftyp" and re.search(b"he[iv][cxms]", data[8:64]):
        from pillow_heif import HeifImageFile  # slow to import, and only HEIC needs it

        return HeifImageFile(stream)
    if data[4:11] == b"ftypavi":  # `Image.open` would take a truncated one for no photo at all
        from PIL.AvifImagePlugin import AvifImageFile

        return AvifImageFile(stream)
    return Image.open(stream, formats=_PILLOW_FORMATS)


def _decode_jpeg(data: bytes, header: JpegImagePlugin.JpegImageFile, target_side: int) -> Decoded:
    """Decode at 1/8, 1/4, 1/2 or full size.

    Pillow ignores libjpeg's warnings, so it would hand back a half-grey picture. simplejpeg stops
    at any warning, which leaves to Pillow the files with harmless oddities, and CMYK.
    """
    size = header.size
    reduction = next((n for n in (8, 4, 2) if min(size) / n >= _HEADROOM * target_side), 1)
    try:
        pixels = simplejpeg.decode_jpeg(
            data,
            colorspace={"L": "GRAY", "CMYK": "CMYK"}.get(header.mode, "RGB"),
            min_width=math.ceil(size[0] / reduction),
            min_height=math.ceil(size[1] / reduction),
        )
    except ValueError as warning:
        if _JPEG_DAMAGE.search(str(warning)):
            raise
    else:
        if header.mode != "CMYK":
            image = Image.fromarray(pixels[..., 0] if header.mode == "L" else pixels)
            image.info = header.info
            return Decoded(image, size, reduction)
    header.draft(None, (size[0] // reduction, size[1] // reduction))
    load_whole(header)
    return Decoded(header, size, reduction)
