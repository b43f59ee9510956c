"""Skin-photo classification that runs offline and says when it doesn't know.

>>> import pocketderm
>>> pocketderm.load("rash").labels
('acne', 'other', 'tinea', 'zoster')
"""

import os

from pocketderm.description import Description
from pocketderm.errors import ModelError, PhotoError, PocketdermError
from pocketderm.model import Model, load
from pocketderm.result import Result, Verdict

# ONNX Runtime reports usage to its makers, and stores a device id, unless this is set before
# it is first imported: by us, or by a converter that we use.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "Description",
    "Model",
    "ModelError",
    "PhotoError",
    "PocketdermError",
    "Result",
    "Verdict",
    "load",
]
