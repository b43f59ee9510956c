"""`pocketderm export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from pocketderm_cli.terminal import complain, needing, print_table
from pocketderm_export.formats import FORMATS


def export(
    source: Annotated[str, typer.Argument(metavar="RUN_OR_BUNDLED_NAME", show_default=False)],
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder for the model files.")],
    formats: Annotated[
        str | None,
        typer.Option(
            "--format", help=f"Any of {','.join(FORMATS)}.  [default: all that convert here]"
        ),
    ] = None,
    precision: Annotated[
        Literal["float32", "int8-weights", "int8"],
        typer.Option(help="int8 is for phone accelerators: it fine-tunes on the run's photos."),
    ] = "int8-weights",
    data: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="The run's photos, if they have moved."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace another model's files in the folder.")
    ] = False,
) -> None:
    """Write model files and their test vectors. Each file is checked before it appears."""
    names = None if formats is None else [name.strip().lower() for name in formats.split(",")]
    if strangers := set(names or ()) - FORMATS.keys():
        raise typer.BadParameter(f"no format {min(strangers)!r}; choose from {', '.join(FORMATS)}")

    with needing("export"):
        from pocketderm_export import pipeline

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
    refusals = [f"{o.format} was not written: {o.refusal}" for o in done.outcomes if o.refusal]
    for refusal in refusals:
        complain(refusal)
    raise typer.Exit(int(bool(refusals)))
