"""Finding the copies of a picture: flipped, turned, resized, recompressed or recoloured.

Pictures are compared as the cosine transforms of small grey squares. There, a flip changes the
signs of every other row or column, and a quarter turn also swaps rows with columns.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet
from scipy.fft import dctn

from pocketderm.photo import Pixels

Floats = NDArray[np.float32]

_SIDE = 32
_OUTLINE_WAVES = 16
_DETAIL_WAVES = (4, 24)  # below lies what all moles share, and above what compression changes

# benchmarks/copy_finding.py measures what these find and what they mistake.
_MIN_OUTLINE_MATCH = 0.94
_MIN_DETAIL_MATCH = 0.82

_MAX_CANDIDATES = 64  # a picture; bounds the work where a frame makes every outline alike
_BLOCK = 256

_FREQUENCY = np.hypot(*np.mgrid[:_SIDE, :_SIDE]).astype(np.float32)
_MIRROR = np.resize(np.float32([1, -1]), _SIDE)
_FLIPS = np.stack([np.outer(_MIRROR**down, _MIRROR**across) for down, across in np.ndindex(2, 2)])


def thumbnail(pixels: Pixels) -> bytes:
    """All that is needed of a photo to find its copies: 1 kB."""
    grey = Image.fromarray(pixels).convert("L")
    return grey.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR).tobytes()


def find_copies(thumbnails: Sequence[bytes], digests: Sequence[str]) -> list[list[int]]:
    """The indices of each picture that is there more than once. Equal digests are one picture."""
    pictures = DisjointSet(range(len(digests)))
    first: dict[str, int] = {}
    for index, digest in enumerate(digests):
        pictures.merge(first.setdefault(digest, index), index)
    distinct = list(first.values())
    greys = np.frombuffer(b"".join(thumbnails[index] for index in distinct), np.uint8)
    greys = greys.reshape(-1, _SIDE, _SIDE)
    for one, others in _similar_outlines(greys):
        for other in others[_detail_match(greys[one], greys[others]) >= _MIN_DETAIL_MATCH]:
            pictures.merge(distinct[one], distinct[other])
    members = defaultdict(list)
    for index in range(len(digests)):
        members[pictures[index]].append(index)
    return [indices for indices in members.values() if len(indices) > 1]


def _similar_outlines(greys: Pixels) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Each picture with the earlier ones that may be its copies: one matrix product for all."""
    outlines = np.empty((len(greys), _OUTLINE_WAVES**2), np.float32)
    for start in range(0, len(greys), _BLOCK):
        block = slice(start, start + _BLOCK)
        outlines[block] = _outlines(greys[block])
        matches = np.tril(outlines[block] @ outlines[: block.stop].T, start - 1)
        for row in np.flatnonzero(matches.max(1) >= _MIN_OUTLINE_MATCH):
            alike = np.flatnonzero(matches[row] >= _MIN_OUTLINE_MATCH)
            yield start + int(row), alike[np.argsort(matches[row, alike])[-_MAX_CANDIDATES:]]


def _outlines(greys: Pixels) -> Floats:
    """Unit vectors that no flip or turn changes: magnitudes, sorted across the diagonal."""
    sizes = np.abs(_waves(greys) * _FREQUENCY)[:, :_OUTLINE_WAVES, :_OUTLINE_WAVES]
    below = np.tri(_OUTLINE_WAVES, dtype=bool)
    return _unit(np.where(below, np.maximum(sizes, sizes.mT), np.minimum(sizes, sizes.mT)))


def _detail_match(grey: Pixels, others: Pixels) -> Floats:
    """The correlation of fine detail with each of `others`, in the best of the eight poses."""
    detail = _details(grey[None])
    poses = np.concatenate([detail * _FLIPS, detail.mT * _FLIPS])
    return np.asarray((_unit(_details(others)) @ _unit(poses).T).max(1))


def _details(greys: Pixels) -> Floats:
    """Waves evened out, so that many weak ones count for more than a frame or a watermark."""
    waves, (low, high) = _waves(greys), _DETAIL_WAVES
    band = (low < _FREQUENCY) & (high > _FREQUENCY)
    return np.asarray(np.sign(waves) * np.sqrt(np.abs(waves) * _FREQUENCY**1.5) * band)


def _waves(greys: Pixels) -> Floats:
    centred = greys - greys.mean((1, 2), np.float32, keepdims=True)
    return np.asarray(dctn(centred, axes=(1, 2), norm="ortho"))


def _unit(squares: Floats) -> Floats:
    vectors = squares.reshape(len(squares), -1)
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6))
