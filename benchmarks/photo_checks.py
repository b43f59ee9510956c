"""How often a model asks for a retake, and with the right problem, on photos spoiled on purpose.

python benchmarks/photo_checks.py MODEL DATA [--split val]
"""

from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.stats import binomtest

import pocketderm
from pocketderm.photo import read_photo
from pocketderm_train.dataset import read_dataset

Light = NDArray[np.floating]  # [H, H, 3] in 0…1, as sRGB encodes it

_SIDE = 224
_GAMMA = 2.2
_MONK = {8: (0x60, 0x41, 0x34), 9: (0x3A, 0x31, 0x2A), 10: (0x29, 0x24, 0x20)}  # the darkest tones


def blurred(share: float) -> Callable[[Light], Light]:
    return lambda light: ndimage.gaussian_filter(light, (share * _SIDE, share * _SIDE, 0))


def exposed(stops: float) -> Callable[[Light], Light]:
    return lambda light: light * 2 ** (stops / _GAMMA)


def toned(tone: int) -> Callable[[Light], Light]:
    """Each channel scaled, so that the brighter half of the picture has the tone as its mean."""

    def scale(light: Light) -> Light:
        grey = light.mean(2)
        gains = np.divide(_MONK[tone], 255) / light[grey >= np.median(grey)].mean(0)
        return np.asarray(light * gains, np.float32)

    return scale


CASES: dict[str, tuple[Callable[[Light], Light], str | None]] = {
    "as taken": (lambda light: light, None),
    "blurred, σ = 2% of the side": (blurred(0.02), "blurred"),
    "blurred, σ = 4% of the side": (blurred(0.04), "blurred"),
    "7 stops too dark": (exposed(-7), "too_dark"),
    "5 stops too bright": (exposed(5), "too_bright"),
    "faded, 80% of the way to white": (lambda light: 0.8 + 0.2 * light, "too_bright"),
    **{f"recoloured to Monk tone {tone}": (toned(tone), None) for tone in _MONK},
}


@click.command()
@click.argument("model")
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.option("--split", default="test")
def photo_checks(model: str, data: Path, split: str) -> None:
    loaded, dataset = pocketderm.load(model), read_dataset(data)
    counts, paths = dict.fromkeys(CASES, 0), dataset.paths(dataset.split(split))
    unknown = dict.fromkeys(CASES, 0)
    noise = np.random.default_rng(0)
    for path in paths:
        light = read_photo(path, _SIDE).pixels.astype(np.float32) / 255
        grain = noise.normal(0, 0.5, light.shape)  # what rounding and a sensor leave
        for name, (spoil, problem) in CASES.items():
            pixels = (spoil(light) * 255 + grain).round().clip(0, 255).astype(np.uint8)
            result = loaded.predict(pixels)
            counts[name] += problem in result.problems if problem else bool(result.problems)
            unknown[name] += result.verdict == "unknown"
    print(f"| {len(paths)} photos | Counted | Share (exact 95% interval) | `unknown` |")
    print("|---|---|---|---|")
    for name, count in counts.items():
        low, high = binomtest(count, len(paths)).proportion_ci()
        counted = f"`{CASES[name][1]}`" if CASES[name][1] else "any `retake`"
        share = f"{count / len(paths):.3f} ({low:.3f} to {high:.3f})"
        print(f"| {name} | {counted} | {share} | {unknown[name] / len(paths):.3f} |")


if __name__ == "__main__":
    photo_checks()
