"""The errors that a user can put right. Each message is one line that names the cause."""


class PocketdermError(Exception):
    """Base of every error that pocketderm raises about its input."""


class PhotoError(PocketdermError):
    """A photo can't be read whole."""


class ModelError(PocketdermError):
    """A model is missing, damaged, foreign or too new, or its engine is not installed."""
