"""CPU time and peak memory of `audit`, and of `train` for one epoch. Linux and macOS only.

python benchmarks/scale.py EMPTY_FOLDER
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

SETS = ((3_000, (128, 96)), (30_000, (128, 96)), (30, (4032, 3024)), (120, (4032, 3024)))
ONE_EPOCH = (
    "schedule.epochs=1",
    "student={network='mobilenetv3_small_050', input_size=96, pretrained=false}",
    "teachers=[{network='test_vit', input_size=96, pretrained=false}]",
)


def generate(folder: Path, count: int, size: tuple[int, int]) -> None:
    """Blotches under a fine grain, which gives a large JPEG a camera's weight."""
    rng = np.random.default_rng(0)
    grain = Image.effect_noise(size, 40).convert("RGB")
    for n in range(count):
        blotches = Image.fromarray(rng.integers(0, 256, (12, 16, 3), np.uint8))
        photo = Image.blend(blotches.resize(size, Image.Resampling.BILINEAR), grain, 0.15)
        (folder / str(n % 3)).mkdir(parents=True, exist_ok=True)
        photo.save(folder / str(n % 3) / f"{n}.jpg", quality=90)


def measure(*arguments: str) -> str:
    quiet = subprocess.DEVNULL
    command = [sys.executable, "-m", "pocketderm_cli", *arguments]
    process = subprocess.Popen(command, stdout=quiet, stderr=quiet)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: pocketderm {' '.join(arguments)}")
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{used.ru_utime + used.ru_stime:.1f} CPU s, {peak / 1e6:.0f} MB"


if __name__ == "__main__":
    for count, size in SETS:
        folder = Path(sys.argv[1]) / f"{count}-at-{size[0]}"
        if not folder.exists():
            with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
                apart.submit(generate, folder, count, size).result()
        weight = sum(file.stat().st_size for file in folder.rglob("*.jpg")) / count / 1e3
        print(f"{count} photos of {size[0]}×{size[1]}, {weight:.0f} kB")
        print("  audit:", measure("audit", str(folder)), flush=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as runs:
            options = [f"--out={runs}/run", *(f"--set={setting}" for setting in ONE_EPOCH)]
            print("  train:", measure("train", str(folder), *options), flush=True)
