"""Options and argument types that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)
FOLDER = click.Path(path_type=Path, file_okay=False)
EXISTING_FOLDER = click.Path(path_type=Path, file_okay=False, exists=True)

model_option = click.option(
    "--model", default="rash", help="A bundled model's name, or a .tflite or .onnx file."
)
engine_option = click.option(
    "--engine",
    type=click.Choice(["litert", "onnx"]),
    help="Which of a bundled model's files to run; litert where it is installed.",
)
threads_option = click.option(
    "--threads", type=click.IntRange(1, 256), default=1, help="Threads for the network."
)


def _kinds(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, Path]:
    kinds = {}
    for text in given:
        name, _, folder = text.partition("=")
        if not (name and folder) or name in kinds:
            raise click.BadParameter(f"{text!r} is not NAME=DIR with a name of its own")
        kinds[name] = Path(EXISTING_FOLDER.convert(Path(folder).expanduser(), option, ctx))
    return kinds


unknown_option = click.option(
    "--unknown",
    multiple=True,
    metavar="NAME=DIR",
    callback=_kinds,
    help="Another kind of photo that the model should reject.",
)
