"""`pocketderm predict`."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pocketderm_cli.options import FOLDER, engine_option, model_option, threads_option

if TYPE_CHECKING:
    from PIL.Image import Image

    from pocketderm import Result
    from pocketderm.engines import EngineName

HEATMAP_SUFFIX = ".heatmap.png"


@click.command()
@click.argument("photos", metavar="PHOTO_OR_DIR...", nargs=-1, required=True)
@model_option
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
@click.option("--csv", "as_csv", is_flag=True, help="One CSV row a photo.")
@click.option("--heatmaps", type=FOLDER, help="Save each photo here, with its heat map drawn on.")
@click.option(
    "--workers",
    type=click.IntRange(1, 256),
    show_default="one a core, up to 8",
    help="Photos to work on at once.",
)
@engine_option
@threads_option
def predict(
    photos: Sequence[str],
    model: str,
    as_json: bool,
    as_csv: bool,
    heatmaps: Path | None,
    workers: int | None,
    engine: "EngineName | None",
    threads: int,
) -> None:
    """Give a verdict for each photo. A folder is searched at any depth."""
    if as_json and as_csv:
        raise click.UsageError("choose --json or --csv, not both")

    import pocketderm
    from pocketderm.heatmap import overlay
    from pocketderm.parallel import in_order
    from pocketderm.silence import silenced
    from pocketderm_cli import listings

    with silenced():
        loaded = pocketderm.load(model, engine=engine, threads=threads)
    if heatmaps:
        heatmaps.mkdir(parents=True, exist_ok=True)
    style = listings.JsonLines if as_json else listings.Csv if as_csv else listings.Text
    listing = style(loaded.description)

    def answer(entry: tuple[str, str | None]) -> tuple[str, "Result | str", "Image | None"]:
        file, fault = entry
        try:
            if fault:
                return file, fault, None
            result = loaded.predict(file)
            return file, result, overlay(file, result.heatmap) if heatmaps else None
        except pocketderm.PhotoError as error:
            return file, str(error).removeprefix(f"{file}: "), None

    failed = False
    with contextlib.closing(in_order(answer, _files(photos), workers)) as answers:
        for file, result, picture in answers:
            if isinstance(result, str):
                listing.error(file, result)
                failed = True
                continue
            listing.result(file, result)
            if heatmaps and picture:
                picture.save(_free_name(heatmaps, Path(file).name), compress_level=1)
    listing.finish()
    raise SystemExit(int(failed))


def _files(arguments: Sequence[str]) -> Iterator[tuple[str, str | None]]:
    """Each file to read, or a folder with the reason that it gave none."""
    from pocketderm.folders import find_photos

    for argument in arguments:
        if not os.path.isdir(argument):  # noqa: PTH112 (Path.is_dir raises on some bad names)
            yield argument, None
            continue
        found = False
        for path in find_photos(Path(argument)):
            if not path.name.endswith(HEATMAP_SUFFIX):
                found = True
                yield str(path), None
        if not found:
            yield argument, "no photos in this folder"


def _free_name(folder: Path, name: str) -> Path:
    """Photos in two folders may share a name, and no heat map may replace another."""
    path, number = folder / f"{name}{HEATMAP_SUFFIX}", 1
    while path.exists():
        number += 1
        path = folder / f"{name}.{number}{HEATMAP_SUFFIX}"
    return path
