"""Options that several commands share."""

from typing import Annotated, Literal

import typer

Engine = Annotated[
    Literal["litert", "onnx"] | None,
    typer.Option(help="Which of a bundled model's files to run.  [default: litert]"),
]
Threads = Annotated[int, typer.Option(min=1, help="Threads for the network.")]

MODEL_HELP = "A bundled model's name, or a .tflite or .onnx file."
