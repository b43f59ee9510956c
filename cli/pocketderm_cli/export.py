"""`pocketderm export`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pocketderm_cli.options import EXISTING_FOLDER, FOLDER
from pocketderm_cli.terminal import complain, needing, print_table
from pocketderm_export.formats import FORMATS

if TYPE_CHECKING:
    from pocketderm_export.pipeline import Precision

_WEB = "web"  # the demo page around the TFLite file
_CHOICES = (*FORMATS, _WEB)


@click.command()
@click.argument("source", metavar="RUN_OR_BUNDLED_NAME")
@click.option("--out", type=FOLDER, required=True, help="The folder for the model files.")
@click.option(
    "--format",
    "formats",
    help=f"Any of {','.join(_CHOICES)}. By default, all that convert here but web.",
)
@click.option(
    "--precision",
    type=click.Choice(["float32", "int8-weights", "int8"]),
    default="int8-weights",
    help="int8 is for phone accelerators: it fine-tunes on the run's photos.",
)
@click.option("--data", type=EXISTING_FOLDER, help="The run's photos, if they have moved.")
@click.option("--overwrite", is_flag=True, help="Replace another model's files in the folder.")
def export(
    source: str,
    out: Path,
    formats: str | None,
    precision: "Precision",
    data: Path | None,
    overwrite: bool,
) -> None:
    """Write model files and their test vectors. Each file is checked before it appears."""
    names = None if formats is None else [name.strip().lower() for name in formats.split(",")]
    if strangers := set(names or ()) - set(_CHOICES):
        raise click.UsageError(f"no format {min(strangers)!r}; choose from {', '.join(_CHOICES)}")

    with needing("export"):
        from pocketderm_export import pipeline

        web_runtime = None
        if names and _WEB in names:
            names = ["tflite" if name == _WEB else name for name in names]
            web_runtime = _prepare_web(out / _WEB, overwrite)
        done = pipeline.export(source, out, names, precision, data=data, overwrite=overwrite)

    rows = [
        (
            outcome.format,
            f"{outcome.size / 1e6:.2f} MB",
            "not timed" if outcome.latency is None else f"{outcome.latency * 1e3:.2f} ms",
            "-" if outcome.accuracy is None else f"{outcome.accuracy:.1%}",
            f"{outcome.same_top_class:.1%}",
            f"{outcome.same_verdict:.1%}",
            f"{outcome.largest_gap:.1e}",
            "no" if outcome.refusal else "yes",
        )
        for outcome in done.outcomes
    ]
    header = "format,size,latency,accuracy,same top class,same verdict,largest gap,written"
    print_table(header.split(","), rows)
    print(f"Compared with the calibrated student in PyTorch, on {done.checked_on}.")
    if web_runtime and any(o.format == "tflite" and not o.refusal for o in done.outcomes):
        from pocketderm_demo.static_app import write_app

        size = write_app(out / FORMATS["tflite"].file_name, web_runtime, out / _WEB)
        print(f"The web app, {size / 1e6:.1f} MB with that tflite file, is in {out / _WEB}.")
    refusals = [f"{o.format} was not written: {o.refusal}" for o in done.outcomes if o.refusal]
    for refusal in refusals:
        complain(refusal)
    raise SystemExit(int(bool(refusals)))


def _prepare_web(folder: Path, overwrite: bool) -> dict[str, bytes]:
    """Do first what can fail, before the slow conversion."""
    from pocketderm_demo.web_runtime import fetch_runtime
    from pocketderm_export.errors import ExportError

    if folder.exists() and not overwrite:
        raise ExportError(f"{folder} already exists: choose another --out, or give --overwrite")
    return fetch_runtime()
