"""`pocketderm benchmark`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pocketderm_cli.options import PATH, engine_option, threads_option
from pocketderm_cli.terminal import needing, print_table

if TYPE_CHECKING:
    from pocketderm.engines import EngineName


@click.command()
@click.argument("model", default="rash")
@click.option(
    "--photo",
    "photos",
    type=PATH,
    multiple=True,
    help="Time this photo, in place of a 12 MP and a small drawing. Repeatable.",
)
@click.option("--peers", is_flag=True, help="Also time the usual PyTorch and OpenCV code.")
@click.option("--runs", type=click.IntRange(1), default=100, help="Timed calls of each kind.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@engine_option
@threads_option
def benchmark(
    model: str,
    photos: tuple[Path, ...],
    peers: bool,
    runs: int,
    as_json: bool,
    engine: "EngineName | None",
    threads: int,
) -> None:
    """Measure size, cost, memory, cold start and batch-1 latency.

    MODEL is a bundled name (rash by default), or a .tflite or .onnx file.
    """
    with needing("bench"):
        from pocketderm_bench.speed import measure_speed

        report = measure_speed(model, photos, runs, engine, threads, with_peers=peers)
    if as_json:
        print(json.dumps(report))
    else:
        _print(report)


def _print(report: dict[str, Any]) -> None:
    cold = report["cold_start"]
    print_table(
        ("model", report["model"]),
        [
            ("machine", report["machine"]),
            ("engine", f"{report['engine']}, {report['threads']} thread(s)"),
            ("size", f"{report['size_bytes'] / 1e6:.2f} MB"),
            ("parameters", f"{report['parameters'] / 1e6:.2f} M"),
            ("MACs", f"{report['macs'] / 1e6:.1f} M at {report['input_size']} px"),
            (
                "cold start",
                f"{cold['predict_ms']:.0f} ms for `predict` on one small photo: "
                f"{cold['ratio']:.2f}x the {cold['imports_ms']:.0f} ms of importing "
                "NumPy, Pillow and the engine",
            ),
            ("memory", f"{report['peak_memory_bytes'] / 1e6:.0f} MB at that process's peak"),
        ],
    )
    for photo in report["photos"]:
        total = photo["ms"]["total"]["median"]
        rows = [
            (name, f"{ms['median']:.2f}", f"{ms['p95']:.2f}", f"{ms['median'] / total:.2f}x")
            for name, ms in photo["ms"].items()
        ]
        print()
        title = f"{photo['name']}, {photo['width']}x{photo['height']}, n = {report['runs']}"
        print_table((title, "median ms", "p95 ms", "of our total"), rows)
