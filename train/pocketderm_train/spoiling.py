"""Random ways to spoil a picture. Each takes and gives uint8 [3, H, H], and draws from torch.

They are broad random families, after PRIME (Modas et al. 2022) and PixMix (Hendrycks et al.
2022). None uses the code or the pictures of the corruption benchmark.
"""

import io
import math
import string

import torch
import torch.nn.functional as F
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor
from torchvision.transforms import v2


def recompressed(picture: Tensor) -> Tensor:
    """Through JPEG at a quality of 20 to 80. torchvision's own codecs are deprecated."""
    stream = io.BytesIO()
    v2.functional.to_pil_image(picture).save(stream, "JPEG", quality=int(torch.randint(20, 81, ())))
    decoded: Tensor = v2.functional.pil_to_tensor(Image.open(stream))
    return decoded


def retoned(picture: Tensor) -> Tensor:
    """Another exposure, tone curve and contrast. The hue stays, since redness is a sign."""
    light = (picture / 255) ** math.exp(_between(-0.6, 0.6))
    mean = light.mean((1, 2), keepdim=True)
    contrast = math.exp(0.3 - 2.6 * _between(0, 1) ** 2)
    return _to_bytes(mean + _between(-0.1, 0.25) + contrast * (light - mean))


def smeared(picture: Tensor) -> Tensor:
    """Less detail, by another amount along each axis of a random direction."""
    side = picture.shape[1]
    down, across = torch.fft.fftfreq(2 * side)[:, None], torch.fft.rfftfreq(2 * side)
    reach = side * 0.035 * _between(0, 1)  # the kernel's larger deviation, in pixels
    squared = _stretched(down, across, _between(0, 1))
    # A mirrored copy on each side keeps the far edge from bleeding in.
    wide = torch.cat([picture, picture.flip(1)], 1)
    spectrum = torch.fft.rfft2(torch.cat([wide, wide.flip(2)], 2) / 255)
    kept = (-2 * (math.pi * reach) ** 2 * squared).clamp_min(-30).exp()
    return _to_bytes(torch.fft.irfft2(spectrum * kept)[:, :side, :side])


def veiled(picture: Tensor) -> Tensor:
    """Under a random texture with a 1/f^α spectrum: anything from grain to streaks to clouds."""
    side, slope = picture.shape[1], _between(-0.3, 2.2)
    down, across = torch.fft.fftfreq(side)[:, None], torch.fft.rfftfreq(side)
    squared = _stretched(down, across, _between(0.05, 1)) + side**-2
    planes = 3 if slope < 0.5 and _between(0, 1) < 0.7 else 1  # only grain has colours
    spectrum = torch.randn(planes, *squared.shape, dtype=torch.complex64)
    texture = torch.fft.irfft2(spectrum * squared ** (-slope / 2), (side, side))
    texture = (texture - texture.mean()) / texture.std()
    light = picture / 255
    if slope < 0.5 and _between(0, 1) < 0.6:
        return _to_bytes(light + _between(0, 0.2) * texture)
    # How much of the veil each pixel shows: an even film, or specks with clear gaps.
    cover = (_between(-0.5, 0.65) + _between(0.05, 0.35) * texture).clamp(0, 0.9)
    shade = _between(0.6, 1) + 0.05 * torch.randn(3, 1, 1)
    return _to_bytes(light + cover * (shade - light))


def rewatermarked(picture: Tensor) -> Tensor:
    """With the middle rows, where a watermark would be, hidden; and half the time with a new one.

    Whether a picture is marked then says nothing of where it came from.
    """
    side = picture.shape[1]
    rows, middle = round(side * _between(0.09, 0.13)), side // 2
    top = middle - rows // 2
    below, _, above = (picture[:, top - rows : top + 2 * rows] / 255).flip(1).chunk(3, 1)
    picture = picture.clone()
    picture[:, top : top + rows] = _to_bytes(above.lerp(below, torch.linspace(0, 1, rows)[:, None]))
    if _between(0, 1) < 0.5:
        return picture
    width, height = round(side * _between(0.45, 0.8)), round(side * _between(0.05, 0.1))
    ink = F.interpolate(_lettering(), (height, width), mode="bilinear", antialias=True)[0]
    left, top = (side - width) // 2, middle - height // 2
    light, opacity = picture / 255, _between(0.15, 0.5)
    for shade, shift in ((0, 1), (1, 0)):  # a shadow, then the letters
        under = light[:, top + shift :, left + shift :][:, :height, :width]
        under += opacity * ink * (shade - under)
    return _to_bytes(light)


def _lettering() -> Tensor:
    """[1, 1, H, W] in 0…1: a dozen random letters."""
    text = "".join(string.ascii_letters[k] for k in torch.randint(36, (12,)).tolist())
    canvas = Image.new("L", (240, 32))
    ImageDraw.Draw(canvas).text((0, 0), text, 255, ImageFont.load_default(20), stroke_width=0.4)
    letters: Tensor = v2.functional.pil_to_tensor(canvas.crop(canvas.getbbox()))
    return letters[None] / 255


def _stretched(down: Tensor, across: Tensor, ratio: float) -> Tensor:
    """Squared frequency, with one random direction's part shrunk by `ratio`."""
    angle = _between(0, math.pi)
    along = across * math.cos(angle) + down * math.sin(angle)
    athwart = down * math.cos(angle) - across * math.sin(angle)
    return along**2 + (ratio * athwart) ** 2


def _between(low: float, high: float) -> float:
    return low + (high - low) * float(torch.rand(()))


def _to_bytes(light: Tensor) -> Tensor:
    return (light * 255).round().clamp(0, 255).to(torch.uint8)
