"""Draw the pictures in examples/."""

from pathlib import Path

from PIL import ImageFilter

from pocketderm_export.drawings import draw_skin

EXAMPLES = Path(__file__).parent.parent / "examples"
SIZE = (640, 480)

pictures = {
    "spots": draw_skin("spots", SIZE, seed=0),
    "ring": draw_skin("ring", SIZE, seed=1),
    "band": draw_skin("band", SIZE, seed=2),
    "blurred": draw_skin("spots", SIZE, seed=3).filter(ImageFilter.GaussianBlur(20)),
}
for name, picture in pictures.items():
    picture.save(EXAMPLES / f"drawn-{name}.jpg", quality=85, comment="Drawn by a program.")
