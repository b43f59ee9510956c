"""Two ways to tell that small grey squares show one picture, whatever its pose.

Each writes a square as a sum of waves that a flip or a turn only changes in sign or phase. The
waves' sizes are an *outline*, the same in every pose, by which candidates are found quickly. The
*match* is then the correlation of the waves themselves in each pose, evened out so that many
weak ones count for more than a frame, a watermark or the round shape of every mole.

benchmarks/copy_finding.py measures what the thresholds find and what they mistake.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.fft import dctn
from scipy.special import jn_zeros, jv

from pocketderm.photo import Photo, Pixels

Floats = NDArray[np.float32]

SIDE = 32


class View(Protocol):
    min_outline: float
    min_match: float

    def grey(self, photo: Photo) -> Image.Image:
        """The part of the photo that is compared, `SIDE` pixels square."""

    def outlines(self, greys: Pixels) -> Floats:
        """[pictures, waves]: unit vectors."""

    def matches(self, grey: Pixels, others: Pixels) -> Floats:
        """[others, poses]: 1 for the same picture in that pose."""


class Whole:
    """The whole photo, as cosines: for flips, quarter turns, and any resizing or squashing.

    A flip changes the sign of every other row or column. A turn also swaps rows with columns.
    """

    min_outline = 0.94
    min_match = 0.82

    _OUTLINE_WAVES = 16

    def __init__(self, side: int) -> None:
        self._frequency = np.hypot(*np.mgrid[:side, :side]).astype(np.float32)
        # Below this band lies what all moles share, and above it what compression changes.
        self._band = (self._frequency > side / 8) & (self._frequency < side * 3 / 4)
        signs = np.resize(np.array([1, -1], np.float32), side)
        self._flips = np.stack([np.outer(signs**a, signs**b) for a, b in np.ndindex(2, 2)])

    def grey(self, photo: Photo) -> Image.Image:
        return _shrunk(photo, 1, 1)

    def outlines(self, greys: Pixels) -> Floats:
        n = self._OUTLINE_WAVES
        sizes = np.abs(self._waves(greys) * self._frequency)[:, :n, :n]
        larger, smaller = np.maximum(sizes, sizes.mT), np.minimum(sizes, sizes.mT)
        return _unit(np.where(np.tri(n, dtype=bool), larger, smaller))

    def matches(self, grey: Pixels, others: Pixels) -> Floats:
        waves = self._waves(np.concatenate([grey[None], others]))
        details = _evened(waves, self._frequency) * self._band
        poses = np.concatenate([details[0] * self._flips, details[0].T * self._flips])
        return np.asarray(_unit(details[1:]) @ _unit(poses).T)

    def _waves(self, greys: Pixels) -> Floats:
        centred = greys - greys.mean((1, 2), np.float32, keepdims=True)
        return np.asarray(dctn(centred, axes=(1, 2), norm="ortho"))


class Disc:
    """The largest central disc, as J_m(λr)·exp(imθ): for a tilt in its frame, or a central crop.

    A turn by α multiplies a wave by exp(imα), and a flip conjugates it.
    """

    min_outline = 0.96
    min_match = 0.85  # higher, since watermarks lie in the middle

    _RIM = 0.15  # of the radius, over which the picture fades out
    _STEP_DEGREES = 1.5

    def __init__(self, side: int) -> None:
        # The band of `Whole`, where λ = πf / 2. Rings (m = 0) are left out: vignettes are rings.
        low, high = np.pi / 2 * side / 8, np.pi / 2 * side * 3 / 4
        pairs = [(m, r) for m in range(1, side) for r in jn_zeros(m, side // 2) if low < r < high]
        order, self._frequency = np.array(pairs, np.float32).T
        down, across = (np.mgrid[:side, :side].reshape(2, -1, 1) + 0.5) / (side / 2) - 1
        radius, angle = np.hypot(down, across), np.arctan2(down, across)
        basis = jv(order, self._frequency * radius) * np.exp(1j * order * angle)
        basis *= np.clip((1 - radius) / self._RIM, 0, 1)
        self._basis = (basis / np.linalg.norm(basis, axis=0)).astype(np.complex64)
        self._inside = radius[:, 0] < 1
        angles = np.radians(np.arange(0, 360, self._STEP_DEGREES))
        self._turns = np.exp(1j * np.outer(order, angles)).astype(np.complex64)

    def grey(self, photo: Photo) -> Image.Image:
        width, height = photo.size
        return _shrunk(photo, min(1, height / width), min(1, width / height))

    def outlines(self, greys: Pixels) -> Floats:
        coarse = self._frequency < 30
        return _unit((np.abs(self._waves(greys)) * self._frequency**1.3)[:, coarse])

    def matches(self, grey: Pixels, others: Pixels) -> Floats:
        waves = self._waves(np.concatenate([grey[None], others]))
        details = _unit(_evened(waves, self._frequency))
        products = np.stack([details[1:] * details[0].conj(), details[1:] * details[0]], 1)
        return np.asarray((products @ self._turns).real.reshape(len(others), -1))

    def _waves(self, greys: Pixels) -> NDArray[np.complex64]:
        levels = greys.reshape(len(greys), -1).astype(np.float32)
        return np.asarray((levels - levels[:, self._inside].mean(1, keepdims=True)) @ self._basis)


def _shrunk(photo: Photo, width: float, height: float) -> Image.Image:
    """The photo's middle, given as shares of its sides."""
    half = len(photo.pixels) / 2
    box = (half * (1 - width), half * (1 - height), half * (1 + width), half * (1 + height))
    grey = Image.fromarray(photo.pixels).convert("L")
    return grey.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box)


def _evened(waves: NDArray[Any], frequency: Floats) -> NDArray[Any]:
    """Undo the fall of a photo's waves with frequency, then take the square root of each size."""
    return np.asarray(np.sign(waves) * np.sqrt(np.abs(waves) * frequency**1.5))


def _unit(waves: NDArray[Any]) -> NDArray[Any]:
    vectors = waves.reshape(len(waves), -1)
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6))
