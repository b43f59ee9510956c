"""`pocketderm benchmark`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from pocketderm_cli.options import MODEL_HELP, Engine, Threads
from pocketderm_cli.terminal import needing, print_table


def benchmark(
    model: Annotated[str, typer.Argument(help=MODEL_HELP)] = "rash",
    photo: Annotated[
        list[Path] | None,
        typer.Option(help="Time this photo; repeatable.  [default: a 12 MP and a small drawing]"),
    ] = None,
    peers: Annotated[
        bool, typer.Option("--peers", help="Also time Pillow + PyTorch and OpenCV + ONNX Runtime.")
    ] = False,
    runs: Annotated[int, typer.Option(min=1, help="Timed calls of each kind.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    engine: Engine = None,
    threads: Threads = 1,
) -> None:
    """Measure size, cost, memory, cold start and batch-1 latency on this machine."""
    with needing("bench"):
        from pocketderm_bench.speed import measure_speed

        report = measure_speed(model, photo or [], runs, engine, threads, with_peers=peers)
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
