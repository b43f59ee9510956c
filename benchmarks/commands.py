"""Time whole commands: `predict` on folders, on one core and on two, and every command's help.

python benchmarks/commands.py PHOTO…      Linux only, for taskset
"""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from pocketderm_bench.cold_start import peak_memory
from pocketderm_bench.timing import interleaved
from pocketderm_cli.main import app

COMMAND = [sys.executable, "-m", "pocketderm_cli"]


def run(command: list[str], status: int = 0) -> None:
    if (done := subprocess.run(command, capture_output=True)).returncode != status:
        raise RuntimeError(done.stderr)


def folder_of(photo: Path, count: int, root: Path) -> str:
    folder = Path(tempfile.mkdtemp(dir=root))
    for number in range(count):
        (folder / f"{number}{photo.suffix}").symlink_to(photo.resolve())
    return str(folder)


def time_folders(photo: Path, root: Path) -> None:
    count = 400 if photo.stat().st_size > 500_000 else 4000
    predict, folder = [*COMMAND, "predict", "--json"], folder_of(photo, count, root)
    calls = {
        cores: functools.partial(run, ["taskset", "-c", cores, *predict, folder])
        for cores in ("0", "0,1")
    }
    one, two = (ms["median"] / 1e3 for ms in interleaved(calls, 3, warm_up=0).values())
    print(f"{count} of {photo.name}: {one:.2f} s on one core, {two:.2f} on two, {one / two:.2f}x")
    for size in (count // 10, count):
        peak = peak_memory([*predict, folder_of(photo, size, root)])
        print(f"  {peak / 1e6:.0f} MB at {size} photos")


def time_help() -> None:
    calls = {
        f"{name} {option}": functools.partial(run, [*COMMAND, name, option], status)
        for name in app.list_commands(click.Context(app))
        for option, status in (("--help", 0), ("--wrong", 2))
    }
    medians = {name: ms["median"] for name, ms in interleaved(calls, 5, warm_up=0).items()}
    print(f"--help and usage errors: {min(medians.values()):.0f} to {max(medians.values()):.0f} ms")


if __name__ == "__main__":
    time_help()
    with tempfile.TemporaryDirectory() as scratch:
        for argument in sys.argv[1:]:
            time_folders(Path(argument), Path(scratch))
