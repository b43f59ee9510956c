import io

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFile, ImageOps

from pocketderm import PhotoError, decoding
from pocketderm.photo import read_photo
from pocketderm_export.drawings import draw_skin

SIDE = 64
PICTURE = draw_skin("band", (200, 150))


def encoded(image, form, **options):
    stream = io.BytesIO()
    if form == "HEIF":
        pillow_heif.from_pillow(image).save(stream, **options)
    else:
        image.save(stream, form, **options)
    return stream.getvalue()


def pixels(source, side=SIDE):
    return read_photo(source, side).pixels.astype(int)


def gap(a, b):
    return np.abs(a - b).mean()


def resized(image, side=SIDE):
    return np.asarray(image.resize((side, side), Image.Resampling.BILINEAR), int)


FILES = {
    f: encoded(PICTURE, f) for f in ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF")
}


def test_every_kind_of_source_gives_the_same_pixels(tmp_path):
    path = tmp_path / "рука 手.png"
    path.write_bytes(data := FILES["PNG"])
    for source in (path, str(path), data, io.BytesIO(data), PICTURE, np.asarray(PICTURE)):
        assert (pixels(source) == resized(PICTURE)).all()


@pytest.mark.parametrize("form", FILES)
def test_the_format_is_told_by_content(form, tmp_path):
    (path := tmp_path / "photo.jpg").write_bytes(FILES[form])
    assert gap(pixels(path), resized(PICTURE)) < 2.5


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_agrees_with_pillow(orientation, form):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(PICTURE, form, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")
    photo = read_photo(data, SIDE)
    assert photo.size == upright.size
    assert np.abs(photo.pixels - resized(upright)).max() <= 2


@pytest.mark.parametrize("size", [(1001, 757), (403, 2000), (197, 211)])
def test_reduced_decoding_matches_a_full_decode(size):
    data = encoded(draw_skin("spots", size), "JPEG", quality=90)
    photo = read_photo(data, SIDE)
    assert photo.size == size
    assert gap(photo.pixels, resized(Image.open(io.BytesIO(data)))) < 0.7


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_shows_mid_grey(mode):
    options = {"transparency": 0} if mode == "P" else {}
    assert (pixels(encoded(Image.new(mode, (9, 9)), "PNG", **options)) == 128).all()


def test_sixteen_bits_are_scaled_and_not_clipped():
    grey = Image.fromarray(np.full((9, 9), 100 * 257, np.uint16))
    assert (pixels(encoded(grey, "PNG")) == 100).all()


def test_an_unusable_profile_means_srgb():
    assert (pixels(encoded(PICTURE, "PNG", icc_profile=b"junk")) == resized(PICTURE)).all()


def test_a_large_picture_is_resized_within_a_level_of_the_exact_filter():
    picture = draw_skin("spots", (1500, 1100))
    assert np.abs(pixels(picture) - resized(picture)).max() <= 1


def test_a_heic_that_names_display_p3_by_its_code_is_converted():
    """sRGB's pure red is (234, 51, 35) in Display P3."""
    red, codes = Image.new("RGB", (64, 64), (234, 51, 35)), {"matrix_coefficients": 6}
    data = encoded(red, "HEIF", color_primaries=12, transfer_characteristics=13, **codes)
    assert pixels(data)[0, 0] == pytest.approx([255, 0, 0], abs=9)
    with pytest.raises(PhotoError, match="HDR"):
        pixels(encoded(red, "HEIF", color_primaries=9, transfer_characteristics=16, **codes))


@pytest.mark.parametrize("size", [(1, 1), (9000, 3)])
def test_extreme_shapes(size):
    assert read_photo(encoded(Image.new("RGB", size), "JPEG"), SIDE).size == size


def test_a_200_megapixel_jpeg_reads():
    data = encoded(Image.new("L", (16320, 12240), 90), "JPEG")
    assert (pixels(data) == 90).all()


def test_too_many_pixels_are_refused_from_the_header():
    data = bytearray(FILES["JPEG"])
    at = data.index(b"\xff\xc0") + 5
    data[at : at + 4] = (20000).to_bytes(2) * 2
    with pytest.raises(PhotoError, match="over the limit of 250 MP"):
        read_photo(data, SIDE)


def test_an_endless_stream_is_refused():
    class Endless(io.RawIOBase):
        def read(self, size):
            return bytes(size)

    with pytest.raises(PhotoError, match=f"limit of {decoding.MAX_BYTES >> 20} MB"):
        read_photo(Endless(), SIDE)


@pytest.mark.parametrize("lenient_pillow", [False, True])
@pytest.mark.parametrize("form", FILES)
def test_half_a_picture_is_an_error(form, lenient_pillow, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", lenient_pillow)
    with pytest.raises(PhotoError, match="cut short or damaged"):
        read_photo(FILES[form][: len(FILES[form]) * 3 // 4], SIDE)
    assert lenient_pillow == ImageFile.LOAD_TRUNCATED_IMAGES


def test_half_a_jpeg_with_an_end_marker_is_an_error():
    with pytest.raises(PhotoError, match="cut short"):
        read_photo(FILES["JPEG"][: len(FILES["JPEG"]) // 2] + b"\xff\xd9", SIDE)


def test_a_jpeg_with_harmless_padding_reads():
    padded = FILES["JPEG"].replace(b"\xff\xdb", b"\0\0\0\xff\xdb", 1)
    assert (pixels(padded) == pixels(FILES["JPEG"])).all()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"<html></html>", "not a photo"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a photo"),
        ("missing.jpg", "missing.jpg: No such file"),
        (io.StringIO("text"), "mode 'rb'"),
        (np.zeros((9, 9, 3)), "uint8"),
        (np.zeros((3, 9, 9), np.uint8), "height × width × 3"),
        (np.zeros((0, 9, 3), np.uint8), "no pixels"),
        (Image.new("F", (9, 9)), "32-bit"),
        (None, "NoneType"),
    ],
)
def test_errors_name_their_cause(source, cause):
    with pytest.raises(PhotoError, match=cause):
        read_photo(source, SIDE)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=400)
@given(
    st.sampled_from(sorted(FILES)),
    st.lists(st.tuples(st.integers(0, 700), st.integers(0, 255)), min_size=1, max_size=4),
)
def test_damage_gives_a_picture_or_our_error(form, changes):
    data = bytearray(FILES[form])
    for at, value in changes:
        data[at % len(data)] = value
    try:
        assert read_photo(data, SIDE).pixels.shape == (SIDE, SIDE, 3)
    except PhotoError as error:
        assert "\n" not in str(error)  # noqa: PT017


class TestRealFiles:
    @pytest.fixture
    def formats(self, real_photos):
        return real_photos / "formats"

    @pytest.mark.parametrize(
        ("pattern", "reference", "levels"),
        [
            ("orientation/*", "orientation/Landscape_1.jpg", 1.5),
            ("colour/*", "colour/pizza-rgb8-srgb.jpg", 1.2),
            ("modes/grey_16bit.png", "modes/grey_8bit.png", 0),
            ("modes/kimono.rotate90.avif", "modes/kimono.avif", 2),
        ],
    )
    def test_variants_agree(self, formats, pattern, reference, levels):
        gaps = [
            gap(pixels(f, 160), pixels(formats / reference, 160)) for f in formats.glob(pattern)
        ]
        assert max(gaps) <= levels

    def test_phones_give_the_main_picture_upright(self, formats):
        assert {f.name: read_photo(f, SIDE).size for f in formats.glob("phone/*")} == {
            "iphone8_p3.heic": (3024, 4032),
            "motion_photo.heic": (1080, 1920),
            "pixel6pro_ultrahdr_p3.jpg": (4080, 3072),
        }

    def test_every_mode_reads(self, formats):
        assert min(pixels(file).std() for file in formats.glob("modes/*")) > 10

    @pytest.mark.parametrize(
        ("name", "cause"),
        [("cut_short", "cut short"), ("empty", "empty"), ("web_page", "not a photo")],
    )
    def test_broken(self, formats, name, cause):
        with pytest.raises(PhotoError, match=f"jpg: .*{cause}"):
            read_photo(formats / "broken" / f"{name}.jpg", SIDE)
