"""What only a model's author knows. It is copied into the model's description."""

from pathlib import Path

from pydantic import Field

from pocketderm_train.settings import Settings, read_toml


class About(Settings):
    name: str = ""
    """The run folder's name if empty."""
    expects: str = "a photo like those that the model was trained on"
    display_names: dict[str, str] = Field(default_factory=dict)
    credits: list[str] = Field(default_factory=list)
    terms: str = "Not a medical device. The terms of its training photos and weights apply."


def read_about(path: Path) -> About:
    return About.from_table(read_toml(path), path)
