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
