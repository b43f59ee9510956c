"""The audit's CPU time and peak memory, on generated photos. Linux and macOS only.

python benchmarks/audit_scale.py EMPTY_FOLDER
"""

import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

SETS = ((3_000, (128, 96)), (30_000, (128, 96)), (30, (4032, 3024)), (120, (4032, 3024)))
PREPARE = """
import sys, tempfile
from pathlib import Path
from pocketderm_train.dataset import read_dataset
from pocketderm_train.photos import prepare_photos
with tempfile.TemporaryDirectory(dir=Path(sys.argv[1]).parent) as cache:
    prepare_photos(read_dataset(sys.argv[1]), None, 160, 0, Path(cache)).for_cropping(Path(cache))
"""
JOBS = {"audit": ("-m", "pocketderm_cli", "audit"), "train's preparation": ("-c", PREPARE)}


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
    process = subprocess.Popen([sys.executable, *arguments], stdout=quiet, stderr=quiet)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: python {' '.join(arguments)}")
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{used.ru_utime + used.ru_stime:.1f} CPU s, {peak / 1e6:.0f} MB"


if __name__ == "__main__":
    for count, size in SETS:
        folder = Path(sys.argv[1]) / f"{count}-at-{size[0]}"
        if not folder.exists():
            with ProcessPoolExecutor(1) as apart:  # a child's peak memory starts at its parent's
                apart.submit(generate, folder, count, size).result()
        weight = sum(file.stat().st_size for file in folder.rglob("*.jpg")) / count / 1e3
        for job, arguments in JOBS.items():
            cost = measure(*arguments, str(folder))
            print(
                f"{count} photos of {size[0]}×{size[1]}, {weight:.0f} kB: {job}: {cost}", flush=True
            )
