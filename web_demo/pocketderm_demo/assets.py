"""The page's files, which the server and the static app share."""

from importlib import resources
from pathlib import Path

FOLDER = Path(__file__).parent

CONTENT_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; script-src 'self'"
)


def read_assets(flavour: str) -> dict[str, bytes]:
    """The shared page and the advice, with the files of one flavour: `served` or `static`."""
    files = [*(FOLDER / "page").iterdir(), *(FOLDER / flavour).iterdir()]
    advice = resources.files("pocketderm") / "advice.json"
    return {file.name: file.read_bytes() for file in (*files, advice) if file.name[0] != "."}
