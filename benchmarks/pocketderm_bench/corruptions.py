"""The 15 ImageNet-C corruptions at 5 severities (Hendrycks and Dietterich 2019), seeded."""

import hashlib
import importlib.metadata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from pocketderm.photo import Pixels
from pocketderm_bench.opencv import require_opencv

SIDE = 224  # the size that the severities were chosen for
SAMPLE_SIZE = 300
SEVERITIES = (1, 2, 3, 4, 5)
FAMILIES = {
    "noise": ("gaussian_noise", "shot_noise", "impulse_noise"),
    "blur": ("defocus_blur", "glass_blur", "motion_blur", "zoom_blur"),
    "weather": ("snow", "frost", "fog", "brightness"),
    "digital": ("contrast", "elastic_transform", "pixelate", "jpeg_compression"),
}
CORRUPTIONS = tuple(name for family in FAMILIES.values() for name in family)
LIKE_AUGMENTATION = (*FAMILIES["noise"], *FAMILIES["blur"], "jpeg_compression")
SHAPE = (len(CORRUPTIONS), len(SEVERITIES), SIDE, SIDE, 3)

_OWN_GENERATOR = ("impulse_noise", "glass_blur")  # the others draw from NumPy's global one


def library() -> str:
    """What makes the pictures. It raises if that can't run here."""
    version = importlib.metadata.version("imagecorruptions-imaug")
    require_opencv()
    return f"imagecorruptions-imaug {version}"


def corrupt(pixels: Pixels) -> Pixels:
    """[224, 224, 3] to [15, 5, 224, 224, 3]. The photo is the seed, so order doesn't matter."""
    entropy = int.from_bytes(hashlib.sha256(pixels.tobytes()).digest())
    seeds = iter(np.random.SeedSequence(entropy).generate_state(SHAPE[0] * SHAPE[1]).tolist())
    pictures = np.empty(SHAPE, np.uint8)
    for row, name in enumerate(CORRUPTIONS):
        for column, severity in enumerate(SEVERITIES):
            pictures[row, column] = corrupt_once(pixels, name, severity, next(seeds))
    return pictures


def corrupt_once(pixels: Pixels, name: str, severity: int, seed: int) -> Pixels:
    import imagecorruptions  # slow, and only in the `bench` extra

    options = {"seed": seed} if name in _OWN_GENERATOR else {}
    callers_state = np.random.get_state()
    try:
        np.random.seed(seed)
        return np.asarray(imagecorruptions.corrupt(pixels, severity, name, **options), np.uint8)
    finally:
        np.random.set_state(callers_state)


def stratified_sample(images: Sequence[str], labels: Sequence[str], size: int) -> list[int]:
    """Positions of at most `size` photos: one of each label, and then in the labels' proportions.

    The draw depends on the names alone, and a larger sample holds every smaller one.
    """
    shuffled = sorted(
        range(len(images)), key=lambda k: hashlib.sha256(ascii(images[k]).encode()).digest()
    )
    totals, taken, turn = Counter(labels), Counter[str](), {}
    for position in shuffled:
        label = labels[position]
        turn[position] = (taken[label] + 0.5) / totals[label] if taken[label] else 0
        taken[label] += 1
    return sorted(sorted(shuffled, key=turn.__getitem__)[:size])
