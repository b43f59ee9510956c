"""OpenCV's desktop build, which imagecorruptions requires, needs libraries that servers lack."""

import importlib

from pocketderm import PocketdermError


def require_opencv() -> None:
    """Import OpenCV, or say what to install."""
    try:
        importlib.import_module("cv2")
    except ModuleNotFoundError:
        raise
    except ImportError as error:
        raise PocketdermError(
            f"OpenCV can't be loaded ({' '.join(str(error).split())}): install its system "
            "libraries, on Debian or Ubuntu with apt-get install libgl1 libglib2.0-0"
        ) from error
