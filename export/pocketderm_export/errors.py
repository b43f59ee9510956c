"""What can stop an export."""

from pocketderm import PocketdermError


class ExportError(PocketdermError):
    """A format can't be made here, or the output folder holds another model."""
