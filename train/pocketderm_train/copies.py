"""Finding the copies of a picture: flipped, turned, tilted, resized, recompressed or recoloured."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from pocketderm.photo import Photo, Pixels
from pocketderm_train.likeness import SIDE, Disc, View, Whole

# Black bars, corners or a mask can outweigh faint skin, so the middle must also match by itself.
_VIEWS: tuple[tuple[View, View], ...] = (
    (Whole(SIDE), Whole(SIDE // 2)),
    (Disc(SIDE), Disc(SIDE // 2)),
)
_MIDDLE = np.s_[..., SIDE // 4 : -SIDE // 4, SIDE // 4 : -SIDE // 4]
_MIN_MIDDLE_MATCH = (0.87, 0.9)  # the higher where the whole matches better, as a frame makes it

_MAX_CANDIDATES = 64  # a picture; bounds the work where a frame makes every outline alike
_BLOCK = 128


def thumbnails_of(photo: Photo) -> tuple[bytes, ...]:
    """All that is needed of a photo to find its copies: 2 kB."""
    return tuple(view.grey(photo).tobytes() for view, _ in _VIEWS)


def find_copies(thumbnails: Sequence[Sequence[bytes]], digests: Sequence[str]) -> list[list[int]]:
    """The indices of each picture that is there more than once. Equal digests are one picture."""
    pictures = DisjointSet(range(len(digests)))
    first: dict[str, int] = {}
    for index, digest in enumerate(digests):
        pictures.merge(first.setdefault(digest, index), index)
    distinct = list(first.values())
    for number, views in enumerate(_VIEWS):
        for one, other in _pairs(*views, [thumbnails[index][number] for index in distinct]):
            pictures.merge(distinct[one], distinct[other])
    members = defaultdict(list)
    for index in range(len(digests)):
        members[pictures[index]].append(index)
    return [indices for indices in members.values() if len(indices) > 1]


def _pairs(view: View, middle: View, thumbnails: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    greys = np.frombuffer(b"".join(thumbnails), np.uint8).reshape(-1, SIDE, SIDE)
    for one, others in _candidates(view, greys):
        whole = view.matches(greys[one], greys[others])
        if (alike := whole >= view.min_match).any():
            inner = middle.matches(greys[one][_MIDDLE], greys[others][_MIDDLE])
            alike &= inner >= np.clip(whole - 0.02, *_MIN_MIDDLE_MATCH)
            yield from ((one, other) for other in others[alike.any(1)])


def _candidates(view: View, greys: Pixels) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Each picture with the earlier ones of a like outline: a matrix product, in blocks."""
    outlines = np.empty((len(greys), view.outlines(greys[:1]).shape[1]), np.float32)
    for start in range(0, len(greys), _BLOCK):
        block = slice(start, start + _BLOCK)
        outlines[block] = view.outlines(greys[block])
        scores = outlines[block] @ outlines[: block.stop].T
        scores[:, block] = np.tril(scores[:, block], -1)
        for row in np.flatnonzero(scores.max(1) >= view.min_outline):
            alike = np.flatnonzero(scores[row] >= view.min_outline)
            yield start + int(row), alike[np.argsort(scores[row, alike])[-_MAX_CANDIDATES:]]
