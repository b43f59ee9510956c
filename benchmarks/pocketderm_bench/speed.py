"""A model's cost, cold start, memory and batch-1 latency on this machine."""

import functools
import importlib.metadata
import os
import platform
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pocketderm
from pocketderm.decoding import decode
from pocketderm.engines import MODULES, EngineName, engine_for
from pocketderm.photo import read_photo
from pocketderm.silence import silenced
from pocketderm_bench.cold_start import cold_start, peak_memory, predict_command
from pocketderm_bench.opencv import require_opencv
from pocketderm_bench.timing import interleaved
from pocketderm_export.drawings import draw_skin

_COLD_STARTS = 15


def measure_speed(
    model: str,
    photos: Sequence[Path] = (),
    runs: int = 100,
    engine: EngineName | None = None,
    threads: int = 1,
    *,
    with_peers: bool = False,
) -> dict[str, Any]:
    """Measure `model` on `photos`, or on a 12 MP and a small drawn JPEG if none is given."""
    with silenced():
        loaded = pocketderm.load(model, engine=engine, threads=threads)
    for photo in photos:
        read_photo(photo, loaded.input_size)  # fail before the slow part
    description, engine = loaded.description, engine_for(loaded.path.read_bytes())
    peers: Mapping[str, Callable[[Path], object]] = {}
    if with_peers:
        require_opencv()
        from pocketderm_bench.peers import build_peers  # only this needs PyTorch

        peers = build_peers(threads)

    with tempfile.TemporaryDirectory() as folder:
        large, small = drawn_photos(Path(folder))
        command = predict_command(loaded.path, small, threads)
        return {
            "model": model,
            "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
            "engine": f"{engine} {importlib.metadata.version(MODULES[engine])}",
            "threads": threads,
            "runs": runs,
            "input_size": description.input_size,
            "size_bytes": loaded.path.stat().st_size,
            "parameters": description.parameters,
            "macs": description.macs,
            "cold_start": cold_start(command, engine, min(runs, _COLD_STARTS)),
            "peak_memory_bytes": peak_memory(command),
            "photos": [_latency(loaded, photo, peers, runs) for photo in photos or (large, small)],
        }


def drawn_photos(folder: Path) -> tuple[Path, Path]:
    """Write a 12 MP JPEG and a small one."""
    large, small = folder / "drawn-12mp.jpg", folder / "drawn-small.jpg"
    for path, size in ((large, (4032, 3024)), (small, (640, 480))):
        draw_skin("spots", size).save(path, quality=92)
    return large, small


def _latency(
    model: pocketderm.Model, path: Path, peers: Mapping[str, Callable[[Path], object]], runs: int
) -> dict[str, Any]:
    photo = read_photo(path, model.input_size)
    calls: dict[str, Callable[[], object]] = {
        "bare decode": lambda: decode(path.read_bytes(), model.input_size),
        "decode": lambda: read_photo(path, model.input_size),
        "network": lambda: model.judge(photo),
        "total": lambda: model.predict(path),
    }
    unreadable = []
    for name, peer in peers.items():
        try:
            peer(path)
        except OSError:  # none reads HEIC
            unreadable.append(name)
        else:
            calls[name] = functools.partial(peer, path)
    return {
        "name": path.name,
        "width": photo.size[0],
        "height": photo.size[1],
        "size_bytes": path.stat().st_size,
        "ms": interleaved(calls, runs),
        "peers_that_cannot_read_it": unreadable,
    }
