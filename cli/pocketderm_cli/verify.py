"""`pocketderm verify`."""

from pathlib import Path

import click

from pocketderm_cli.options import PATH
from pocketderm_cli.terminal import complain, needing, printable


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.option("--vectors", type=PATH, help="The vectors' folder, if it is not beside the model.")
def verify(models: tuple[str, ...], vectors: Path | None) -> None:
    """Check models against their test vectors, on this machine.

    MODEL is a model file, an export folder or a bundled name.
    """
    from pocketderm import ModelError
    from pocketderm.vectors import verify as run_vectors
    from pocketderm_export.formats import engine_name, open_model

    failed = False
    for file in (file for model in models for file in _files(model)):
        try:
            with needing("export"):
                checks = run_vectors(open_model(file), vectors)
        except ModelError as error:
            complain(str(error))
            failed = True
            continue
        passed = sum(not check.faults for check in checks)
        print(printable(f"{file}: {passed} of {len(checks)} vectors pass on {engine_name(file)}"))
        for check in checks:
            if check.faults:
                print(printable(f"  {check.picture}: {'; '.join(check.faults)}"))
                failed = True
    raise SystemExit(int(failed))


def _files(model: str) -> list[Path]:
    """A file is itself. A folder or a bundled name is each of its files that can be run here."""
    from pocketderm.bundled import folder_or_bundled
    from pocketderm_export.formats import FORMATS

    path = folder_or_bundled(model)
    present = [form for form in FORMATS.values() if (path / form.file_name).exists()]
    runnable = [form for form in present if form.runs_here()] or present
    for form in present:
        if form not in runnable:
            complain(f"skipped {path / form.file_name}: {form.runner} is not installed")
    return [path / form.file_name for form in runnable] or [path]
