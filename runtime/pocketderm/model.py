"""Loading a model, and asking it about a photo."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pocketderm.bundled import DEFAULT_MODEL, bundled_models
from pocketderm.description import Description
from pocketderm.engines import SUFFIXES, Engine, EngineName, engine_for, is_installed, start_engine
from pocketderm.errors import ModelError, PhotoError
from pocketderm.parallel import in_order
from pocketderm.photo import Photo, PhotoSource, read_photo
from pocketderm.result import Result, name_outputs, output_widths
from pocketderm.seal import read_description

MAX_MODEL_BYTES = 2**31  # neither format can hold more in one file


@dataclass(frozen=True)
class Model:
    """A loaded model. Any number of threads may call one at once."""

    path: Path
    description: Description = field(repr=False)
    engine: Engine = field(repr=False)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.description.labels

    @property
    def input_size(self) -> int:
        return self.description.input_size

    def predict(self, photo: PhotoSource) -> Result:
        """Answer for a path, bytes, an open file, a PIL image or an RGB uint8 array.

        Raises `PhotoError` if the photo can't be read whole.
        """
        return self.judge(read_photo(photo, self.input_size))

    def predict_many(
        self, photos: Iterable[PhotoSource], workers: int | None = None
    ) -> Iterator[Result | PhotoError]:
        """Answer for each photo in turn, using `workers` threads, by default one a core.

        A photo that can't be read gives its `PhotoError` in its place, and the rest go on.
        """
        if isinstance(photos, str | bytes):
            raise TypeError("give a list of photos; for one photo, call `predict`")

        def answer(photo: PhotoSource) -> Result | PhotoError:
            try:
                return self.predict(photo)
            except PhotoError as error:
                return PhotoError(*error.args)  # without the traceback, which holds the file

        return in_order(answer, photos, workers)

    def judge(self, photo: Photo) -> Result:
        """Answer for a photo that `read_photo` has already prepared at `input_size`."""
        return name_outputs(self.engine(photo.pixels[None]), self.description, photo.size)


def load(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    engine: EngineName | None = None,
    threads: int = 1,
) -> Model:
    """Load a bundled model by name, or a .tflite or .onnx file by path.

    `engine` picks which of a bundled model's files runs: "litert" (the default) or "onnx".
    Raises `ModelError` if the model is missing, damaged, foreign or from a newer release.
    """
    if engine is not None and engine not in SUFFIXES:
        raise ValueError(f"engine must be one of {', '.join(SUFFIXES)}, not {engine!r}")
    if threads < 1:
        raise ValueError(f"threads must be at least 1, not {threads}")
    path = Path(model)
    if isinstance(model, str) and (folder := bundled_models().get(model)):
        engine = engine or ("litert" if is_installed("litert") else "onnx")
        path = folder / f"model{SUFFIXES[engine]}"
    try:
        data = _read(path)
        description = read_description(data)
        if engine not in (None, engine_for(data)):
            raise ModelError(f"this file runs on {engine_for(data)}, not on {engine}")
        return Model(path, description, _start_checked(data, description, threads))
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from error.__cause__


def _read(path: Path) -> bytes:
    try:
        if path.suffix == ".mlpackage":
            raise ModelError("a Core ML package is for Apple apps: load the .tflite or .onnx file")
        if path.is_dir():
            raise ModelError("this is a folder: name a .tflite or .onnx file made by `export`")
        if not path.is_file():
            raise ModelError(f"no such file, nor a bundled model ({', '.join(bundled_models())})")
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise ModelError("not a pocketderm model: it is over 2 GB")
        return path.read_bytes()
    except OSError as error:
        raise ModelError(error.strerror) from error


def _start_checked(data: bytes, description: Description, threads: int) -> Engine:
    """Start the engine and run it once, so that a bad graph fails here and not on a photo."""
    side = description.input_size
    try:
        engine = start_engine(data, threads)
        outputs = engine(np.zeros((1, side, side, 3), np.uint8))
    except ModelError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise ModelError(f"the engine can't run it ({' '.join(str(error).split())})") from error
    expected = {name: (1, width) for name, width in output_widths(description).items()}
    if {name: output.shape for name, output in outputs.items()} != expected:
        raise ModelError("its graph's outputs don't fit its description: export it again")
    return engine
