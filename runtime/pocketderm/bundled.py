"""The models that ship inside the package."""

from pathlib import Path

DEFAULT_MODEL = "rash"

_FOLDER = Path(__file__).parent / "models"


def bundled_models() -> dict[str, Path]:
    """Each bundled model's name and folder."""
    return {entry.name: entry for entry in sorted(_FOLDER.iterdir()) if entry.is_dir()}
