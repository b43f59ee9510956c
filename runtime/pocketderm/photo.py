"""A photo, however it is given, to the upright sRGB square that a model takes."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from pocketderm.colour import opaque_8bit, to_srgb
from pocketderm.decoding import MAX_BYTES, Decoded, check_file_size, decode, load_whole
from pocketderm.errors import PhotoError

Pixels: TypeAlias = NDArray[np.uint8]
PhotoSource: TypeAlias = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | Image.Image | Pixels
)

# A picture of `_LARGE` times the target is first averaged in whole blocks, down to no less than
# `_GAP` times. That is several times faster than the filter alone, and within a level of it.
_LARGE, _GAP = 16, 4

# What makes each EXIF orientation upright. `ImageOps.exif_transpose` would turn the large
# picture; turning the small square is nearly free.
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Photo:
    """A photo, ready for a model."""

    pixels: Pixels
    """[side, side, 3]: the whole photo, upright, in sRGB."""
    size: tuple[int, int]
    """Width and height of the upright photo before it was resized."""


def read_photo(source: PhotoSource, side: int) -> Photo:
    """Decode, flatten, resize to `side`×`side`, convert to sRGB and turn upright."""
    if not isinstance(source, str | os.PathLike):
        return prepare(_decode_source(source, side), side)
    try:
        with Path(source).open("rb") as file:
            check_file_size(os.fstat(file.fileno()).st_size)
            return read_photo(file, side)
    except (OSError, ValueError) as error:  # ValueError: a NUL in the name
        raise PhotoError(f"{source}: {getattr(error, 'strerror', None) or error}") from error
    except PhotoError as error:
        raise PhotoError(f"{source}: {error}") from error.__cause__


def _decode_source(source: object, side: int) -> Decoded:
    if isinstance(source, bytes | bytearray | memoryview):
        return decode(bytes(source), side)
    if isinstance(source, np.ndarray):
        if source.dtype != np.uint8 or source.ndim != 3 or source.shape[2] != 3:
            raise PhotoError(
                f"an array must be RGB uint8, height × width × 3, not {source.dtype} {source.shape}"
            )
        source = Image.fromarray(source)
    if isinstance(source, Image.Image):
        try:
            load_whole(source)
        except (OSError, ValueError, SyntaxError, AssertionError) as error:
            raise PhotoError(f"the image is closed, cut short or damaged ({error})") from error
        return Decoded(source, source.size)
    if hasattr(source, "read"):
        return decode(_read_to_limit(source), side)  # type: ignore[arg-type]
    raise PhotoError(
        "expected a path, bytes, an open file, a PIL image or an array, "
        f"not {type(source).__name__}"
    )


def _read_to_limit(file: IO[bytes]) -> bytes:
    """Read to the end, or to just past the limit. A stream may hand over less than is asked."""
    chunks: list[bytes] = []
    try:
        if not isinstance(file.read(0), bytes):
            raise PhotoError("the file is open as text: open it with mode 'rb'")
        total = 0
        while total <= MAX_BYTES and (chunk := file.read(2**24)):
            chunks.append(chunk)
            total += len(chunk)
    except (OSError, ValueError) as error:
        raise PhotoError(f"the file can't be read ({error})") from error
    return b"".join(chunks)


def prepare(decoded: Decoded, side: int) -> Photo:
    """All of `read_photo` but the decoding."""
    width, height = decoded.size
    if not width or not height:
        raise PhotoError("the picture has no pixels")
    # The box leaves out the padding in a reduced JPEG's last row and column.
    box = (0, 0, width / decoded.reduction, height / decoded.reduction)
    try:
        opaque = opaque_8bit(decoded.image)
        gap = _GAP if min(opaque.size) >= _LARGE * side else None
        square = opaque.resize((side, side), Image.Resampling.BILINEAR, box, gap)
    except MemoryError:
        raise PhotoError(f"{width}×{height} pixels are too many for the free memory") from None
    square = to_srgb(square, decoded.image.info)
    orientation = _orientation(decoded.image)
    if orientation in _UPRIGHT:
        square = square.transpose(_UPRIGHT[orientation])
    return Photo(np.asarray(square), (height, width) if orientation >= 5 else (width, height))


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation, 1 to 8. As in a browser, unreadable EXIF means upright."""
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # Pillow's parser has no one error type
        return 1
    return int(orientation) if orientation in _UPRIGHT else 1
