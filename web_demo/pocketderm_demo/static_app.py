"""The page as an installable app that runs the model in the browser."""

import hashlib
import io
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from PIL import Image, ImageDraw

from pocketderm_demo.assets import CONTENT_POLICY, read_assets

_WORKER = "offline.js"
_POLICY = f"{CONTENT_POLICY} 'wasm-unsafe-eval'; worker-src 'self'; manifest-src 'self'"
_HEAD = f"""<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="manifest" href="app.webmanifest">
<link rel="apple-touch-icon" href="icon-192.png">"""


def write_app(tflite: Path, runtime: Mapping[str, bytes], folder: Path) -> int:
    """Write the app to `folder`, whole, in place of what was there. Returns its size in bytes."""
    files = read_assets("static")
    files["index.html"] = files["index.html"].replace(b"<!-- static app -->", _HEAD.encode())
    files["model.tflite"] = tflite.read_bytes()
    files |= {f"litert/{name}": content for name, content in runtime.items()}
    files |= {f"icon-{side}.png": _icon(side) for side in (192, 512)}

    # The worker changes whenever any file does, which is how a browser learns of an update.
    worker = files.pop(_WORKER)
    version = hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()[:16]
    header = f"const VERSION = {json.dumps(version)};\nconst FILES = {json.dumps(sorted(files))};\n"
    files[_WORKER] = header.encode() + worker

    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as temporary:
        draft = Path(temporary, "web")
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        if folder.exists():
            folder.rename(Path(temporary, "replaced"))
        draft.rename(folder)
    return sum(map(len, files.values()))


def _icon(side: int) -> bytes:
    """page/icon.svg again, because home screens want a PNG."""
    image = Image.new("RGB", (1024, 1024), "#17605c")
    pen = ImageDraw.Draw(image)
    pen.line((600, 600, 740, 740), "white", 80)
    pen.circle((472, 472), 216, outline="white", width=64)
    stream = io.BytesIO()
    image.resize((side, side)).save(stream, "PNG")
    return stream.getvalue()
