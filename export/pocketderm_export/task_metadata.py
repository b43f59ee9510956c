"""TFLite's standard metadata, by which MediaPipe and Android Studio find a model's labels.

The schema's Python bindings ship only inside MediaPipe, so its few tables are built here by slot
number, from metadata_schema.fbs.
"""

import io
import zipfile
from collections.abc import Sequence

import flatbuffers

from pocketderm import Description, Verdict
from pocketderm.engines import INPUT_NAME
from pocketderm.result import GRAPH_PROBLEMS, output_widths

KEY = "TFLITE_METADATA"

_TENSOR_AXIS_LABELS = 2
_FEATURE_PROPERTIES, _IMAGE_PROPERTIES = 1, 2
_RGB = 1


class _Builder:
    def __init__(self) -> None:
        self.flat = flatbuffers.Builder()

    def text(self, text: str) -> int:
        return int(self.flat.CreateString(text))

    def vector(self, offsets: Sequence[int]) -> int:
        self.flat.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self.flat.PrependUOffsetTRelative(offset)
        return int(self.flat.EndVector())

    def table(self, offsets: dict[int, int], enums: dict[int, int] | None = None) -> int:
        """Both map a slot's number to its value."""
        self.flat.StartObject(8)
        for slot, offset in offsets.items():
            self.flat.PrependUOffsetTRelativeSlot(slot, offset, 0)
        for slot, value in (enums or {}).items():
            self.flat.PrependInt8Slot(slot, value, 0)
        return int(self.flat.EndObject())


def flatbuffer(description: Description) -> bytes:
    """A ModelMetadata table: an RGB image in, and one named head for each output."""
    b = _Builder()
    image = b.table({1: b.table({}, {0: _RGB})}, {0: _IMAGE_PROPERTIES})  # Content
    pixels = b.table({0: b.text(INPUT_NAME), 3: image})  # TensorMetadata
    heads = []
    for name in output_widths(description):
        slots = {0: b.text(name), 3: b.table({1: b.table({})}, {0: _FEATURE_PROPERTIES})}
        if name in _label_lists(description):
            file = b.table({0: b.text(f"{name}.txt")}, {2: _TENSOR_AXIS_LABELS})  # AssociatedFile
            slots[6] = b.vector([file])
        heads.append(b.table(slots))
    graph = b.table({2: b.vector([pixels]), 3: b.vector(heads)})  # SubGraphMetadata
    model = {
        0: b.text(description.name),
        1: b.text(f"Read the verdict first. Not a diagnosis. Expects {description.expects}."),
        2: b.text(description.model_id),
        3: b.vector([graph]),
        5: b.text(description.terms),
        7: b.text("1.0.0"),  # min_parser_version
    }
    b.flat.Finish(b.table(model), file_identifier=b"M001")
    return bytes(b.flat.Output())


def with_label_files(model: bytes, description: Description) -> bytes:
    """Append the label files as a zip archive, where the standard puts them."""
    stream = io.BytesIO(model)
    with zipfile.ZipFile(stream, "a") as archive:
        for name, labels in _label_lists(description).items():
            lines = "".join(" ".join(label.splitlines()) + "\n" for label in labels)
            archive.writestr(zipfile.ZipInfo(f"{name}.txt"), lines)  # undated, so reproducible
    return stream.getvalue()


def _label_lists(description: Description) -> dict[str, Sequence[str]]:
    return {
        "verdict": [verdict.value for verdict in Verdict],
        "candidates": description.labels,
        "probabilities": description.labels,
        "novelty": ["novelty"],
        "problems": GRAPH_PROBLEMS,
    }
