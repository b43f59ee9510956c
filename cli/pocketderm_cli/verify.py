"""`pocketderm verify`."""

from pathlib import Path
from typing import Annotated

import typer

from pocketderm_cli.terminal import complain, needing, printable


def verify(
    models: Annotated[
        list[str],
        typer.Argument(metavar="MODEL...", help="Bundled names, model files or export folders."),
    ],
    vectors: Annotated[
        Path | None, typer.Option(help="The vectors' folder.  [default: vectors, beside the model]")
    ] = None,
) -> None:
    """Check model files against the test vectors made at export, on this machine's engines."""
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
    raise typer.Exit(int(failed))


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
