"""What can be wrong with the input to training."""

from pocketderm import PocketdermError


class DataError(PocketdermError):
    """The photos or their labels can't be trained on as they are."""


class RecipeError(PocketdermError):
    """A recipe or a model's about file is missing or invalid, or names what can't be had."""


class RunError(PocketdermError):
    """A run's folder can't be written, resumed or read."""
