"""The models that ship inside the package."""

from pathlib import Path

from pocketderm.errors import ModelError

DEFAULT_MODEL = "rash"

_FOLDER = Path(__file__).parent / "models"


def bundled_models() -> dict[str, Path]:
    """Each bundled model's name and folder."""
    return {entry.name: entry for entry in sorted(_FOLDER.iterdir()) if entry.is_dir()}


def folder_or_bundled(name: str) -> Path:
    """A bundled model's folder, or else `name` as a path. It never guesses between the two."""
    if name not in bundled_models():
        return Path(name)
    if any(Path(name).glob("model.*")) or any(Path(name).glob("*.safetensors")):
        raise ModelError(
            f"{name} is both a bundled model and a folder here: write ./{name} for the folder, "
            "or run this from elsewhere for the bundled model"
        )
    return bundled_models()[name]
