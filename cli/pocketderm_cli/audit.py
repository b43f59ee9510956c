"""`pocketderm audit`."""

import json
from pathlib import Path

import click

from pocketderm_cli.data_options import DataOptions, data_options
from pocketderm_cli.terminal import needing, print_table, printable


@click.command()
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.option("--json", "as_json", is_flag=True, help="Print the findings as one JSON object.")
@click.option("--seed", type=click.IntRange(0), default=0, help="The recipe's, for the splits.")
@data_options
def audit(data: Path, as_json: bool, seed: int, data_options: DataOptions) -> None:
    """Find what would spoil training or flatter its figures.

    Names unreadable photos, duplicates, conflicting labels, leaks between splits, thin classes and
    shortcuts. DATA is a folder per class, or a label file or its folder. Nothing is changed. The
    exit status is 1 if a photo can't be read.
    """
    with needing("train"):
        from pocketderm_train.audit import audit as run_audit
        from pocketderm_train.samples import SPLITS, Reason

    found = run_audit(data, data_options.layout(), seed=seed)
    if as_json:
        print(json.dumps(found.to_json(), indent=2))
    else:
        print(*found.lines(), sep="\n", end="\n\n")
        rows = [(label, *map(str, counts.values())) for label, counts in found.counts().items()]
        print_table(("label", *SPLITS), rows)
        for obstacle in found.obstacles:
            print(printable(f"`train` would stop: {obstacle}"))
    if any(photo.reason is Reason.UNREADABLE for photo in found.left_out):
        raise SystemExit(1)
