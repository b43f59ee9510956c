"""LiteRT.js, the engine that runs the model in a browser: fetched by npm, pinned and checked."""

import base64
import hashlib
import io
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from pocketderm import PocketdermError

VERSION = "2.5.3"

_SHA512 = {
    "core": (
        "PlGmbMOq9WitX7FO0jhbdJw9GthatsyuCQXjTt/wJZo0FLaw48q4tz8IwqgqCIkviYGr9OFDL1kCnN4nzWoyJQ=="
    ),
    "wasm-utils": (
        "4fJiw6tBQnIs+0jH/OQ16nYOiSl8/+zZnn5h2ul8aTKHi05sVqZW580Tmk78pC2kT39A9OYBVdFawteZ/sI1kQ=="
    ),
}
# The build without relaxed SIMD: Safari lacks that, and its results vary with the processor.
_BUILD = "litert_wasm_compat_internal"


def fetch_runtime() -> dict[str, bytes]:
    """The engine's files by name. npm keeps them, so only the first call needs a network."""
    core, loader = (_package(name) for name in _SHA512)
    # A browser can't resolve a bare package name.
    index = _member(core, "dist/index.js").replace(b'"@litertjs/wasm-utils"', b'"./wasm-utils.js"')
    notice = (
        f"LiteRT.js {VERSION}, copyright Google LLC, under the Apache License 2.0\n"
        "(https://www.apache.org/licenses/LICENSE-2.0). One import path in index.js is changed.\n"
    )
    return {
        "index.js": index,
        "wasm-utils.js": _member(loader, "dist/index.js"),
        f"{_BUILD}.js": _member(core, f"wasm/{_BUILD}.js"),
        f"{_BUILD}.wasm": _member(core, f"wasm/{_BUILD}.wasm"),
        "NOTICE.txt": notice.encode(),
    }


def _package(name: str) -> bytes:
    package = f"@litertjs/{name}@{VERSION}"
    if not (npm := shutil.which("npm")):
        raise PocketdermError(f"the web app needs npm, to fetch {package}: install Node.js")
    with tempfile.TemporaryDirectory() as folder:
        options = [
            "--prefer-offline",
            "--ignore-scripts",
            "--no-update-notifier",
            "--fetch-retries=0",
        ]
        done = subprocess.run([npm, "pack", package, *options], cwd=folder, capture_output=True)
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())[:200]
            raise PocketdermError(f"npm can't fetch {package} ({cause})")
        data = next(Path(folder).glob("*.tgz")).read_bytes()
    if base64.b64encode(hashlib.sha512(data).digest()).decode() != _SHA512[name]:
        raise PocketdermError(f"npm gave a {package} whose checksum is not the pinned one")
    return data


def _member(package: bytes, name: str) -> bytes:
    with tarfile.open(fileobj=io.BytesIO(package)) as archive:
        file = archive.extractfile(f"package/{name}")
        assert file is not None
        return file.read()
