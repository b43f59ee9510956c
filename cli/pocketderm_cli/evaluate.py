"""`pocketderm evaluate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from pocketderm_cli.data_options import DataOptions, data_options
from pocketderm_cli.options import EXISTING_FOLDER, FOLDER, unknown_option
from pocketderm_cli.terminal import complain, needing, print_table, printable

if TYPE_CHECKING:
    from pocketderm_bench.intervals import Tree

_FOR_CORRUPTIONS = ("reference", "sample_size", "cache_dir", "cache_gb")


@click.command()
@click.argument("model")
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.option("--out", type=FOLDER, required=True, help="The folder for the two report files.")
@click.option("--by", multiple=True, metavar="COLUMN", help="Give each figure by this column too.")
@click.option(
    "--split",
    type=click.Choice(["test", "val", "all"]),
    default="test",
    help="val leaves test and unknown unread; all is for data that the model has never seen.",
)
@click.option("--run", type=EXISTING_FOLDER, help="The run that a file came from, for its split.")
@unknown_option
@click.option(
    "--matched-as", multiple=True, metavar="A,B", help="Count matches to these labels together."
)
@click.option("--scorers", is_flag=True, help="Compare other novelty scorers; not for a file.")
@click.option("--corruptions", is_flag=True, help="Judge 15 corruptions at 5 severities too.")
@click.option("--reference", metavar="MODEL", help="The model that CE and mCE are relative to.")
@click.option("--sample-size", type=click.IntRange(1), default=300, help="Most photos to corrupt.")
@click.option(
    "--cache-dir",
    type=FOLDER,
    show_default="~/.cache/pocketderm/corruptions",
    help="Where corrupted pictures of the photos are kept.",
)
@click.option(
    "--cache-gb", type=click.FloatRange(0), default=4.0, help="Its limit; 0 adds nothing."
)
@click.option(
    "--photos", type=click.IntRange(0), default=0, help="Show this many mistakes as pictures."
)
@click.option("--overwrite", is_flag=True, help="Replace a report that is in the folder.")
@data_options
def evaluate(
    data: Path,
    out: Path,
    matched_as: tuple[str, ...],
    cache_dir: Path | None,
    cache_gb: float,
    data_options: DataOptions,
    **options: Any,
) -> None:
    """Measure a model on labelled photos, and write report.html and report.json.

    MODEL is a .tflite or .onnx file, a bundled name, or a run's folder. DATA is what `train` reads.
    --by, --unknown and --matched-as may be given more than once.
    """
    source = click.get_current_context().get_parameter_source
    for name in _FOR_CORRUPTIONS:
        if source(name) is not ParameterSource.DEFAULT and not options["corruptions"]:
            raise click.UsageError(f"--{name.replace('_', '-')} goes with --corruptions")

    with needing("bench"):
        from pocketderm_bench import evaluation
        from pocketderm_bench.corruption_cache import CorruptionCache, default_folder
        from pocketderm_train.dataset import read_dataset

        report = evaluation.evaluate(
            data=read_dataset(data, data_options.layout()),
            out=out,
            matched_as=[[label.strip() for label in text.split(",")] for text in matched_as],
            cache=CorruptionCache(cache_dir or default_folder(), cache_gb),
            **options,
        )
    print_summary(report)
    for reason in report["data"]["left_out"]:
        complain(f"left out {reason}")
    print(f"Wrote {out / evaluation.PAGE_FILE} and {evaluation.JSON_FILE}.", file=sys.stderr)
    raise SystemExit(int(bool(report["data"]["left_out"])))


def print_summary(report: "Tree") -> None:
    """The main figures on standard output, and the report's notes on standard error."""
    from pocketderm_bench.summary import headline

    for name, figures in headline(report).items():
        rows = [(key, str(figure)) for key, figure in figures.items()]
        print_table((f"{name} photos", "value (95% interval)"), rows)
        print(flush=True)
    for note in report["notes"]:
        print(printable(note), file=sys.stderr)
