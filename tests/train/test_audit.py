import io
import json
import shutil
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageEnhance, ImageOps

from pocketderm.photo import read_photo
from pocketderm_cli.main import app
from pocketderm_export.drawings import PATTERNS, draw_skin
from pocketderm_train import pixel_cache
from pocketderm_train.audit import audit
from pocketderm_train.copies import find_copies, thumbnails_of
from pocketderm_train.dataset import Sample, read_dataset
from pocketderm_train.errors import DataError
from pocketderm_train.photos import prepare_photos
from pocketderm_train.shortcuts import find_shortcuts
from pocketderm_train.thresholds import lower_bound


def picture(seed, size=(64, 48)):
    """Blotches that share nothing with another seed's."""
    blotches = np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)
    return Image.fromarray(blotches).resize(size, Image.Resampling.BICUBIC)


def save(root, pictures):
    for name, image in pictures.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        image.save(root / name)
    return root


def classes(root, count, each):
    names = [f"c{label}/{n}.png" for label in range(count) for n in range(each)]
    return save(root, {name: picture(seed) for seed, name in enumerate(names)})


def copies_among(images):
    photos = [read_photo(image, 64) for image in images]
    return find_copies([*map(thumbnails_of, photos)], [p.pixels.tobytes() for p in photos])


def jpeg(image, quality):
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=quality)
    return stream.getvalue()


EDITS = {
    **{pose.name: lambda image, pose=pose: image.transpose(pose) for pose in Image.Transpose},
    "halved": lambda image: image.reduce(2),
    "squashed": lambda image: image.resize((150, 150)),
    "recompressed": lambda image: jpeg(image, 50),
    "darkened": lambda image: ImageEnhance.Brightness(image).enhance(0.7),
    "tilted": lambda image: image.rotate(17, Image.Resampling.BILINEAR),
    "tilted and flipped": lambda image: image.rotate(-40).transpose(0),
    "cropped square": lambda image: image.crop((40, 0, 280, 240)),
}


class TestCopies:
    @pytest.mark.parametrize("edit", EDITS)
    def test_an_edited_copy_is_found(self, edit):
        originals = [draw_skin(pattern, (320, 240), n) for n, pattern in enumerate(PATTERNS)]
        assert copies_among([*originals, *map(EDITS[edit], originals)]) == [[0, 3], [1, 4], [2, 5]]

    def test_like_drawings_are_no_copies_and_a_copy_is_found_among_them(self):
        images = [draw_skin(PATTERNS[seed % 3], (96, 80), seed) for seed in range(450)]
        assert copies_among([*images, images[7].transpose(0)]) == [[7, 450]]

    @pytest.mark.parametrize(
        "frame", [lambda image: image.rotate(17), lambda image: ImageOps.pad(image, (128, 128))]
    )
    def test_a_shared_black_frame_makes_no_copies(self, frame):
        images = [frame(draw_skin(PATTERNS[seed % 3], (128, 72), seed)) for seed in range(60)]
        assert copies_among(images) == []

    def test_blank_pictures_are_copies_only_if_equal(self):
        blanks = [Image.new("RGB", (40, 30), colour) for colour in ("red", "tan", "red", "black")]
        assert copies_among(blanks) == [[0, 2]]

    def test_real_photos_of_different_patients_are_no_copies(self, real_photos):
        dataset = read_dataset(real_photos / "phone_lesions")
        found = copies_among(dataset.paths(dataset.samples))
        assert [len({dataset.samples[n].group for n in same}) for same in found] == [1, 1]


class TestShortcuts:
    def find(self, column, sizes=None):
        samples = [
            Sample(str(n), "ab"[n % 2], group=str(n), columns={"column": str(cell)})
            for n, cell in enumerate(column)
        ]
        return find_shortcuts(samples, sizes or [(9, 9)] * len(samples))

    def test_a_label_spread_over_several_clinics(self):
        rules = {rule.label: rule for rule in self.find([n % 6 for n in range(120)])}
        assert rules["a"].values == ("0", "2", "4")
        assert (rules["a"].share_of_label, rules["a"].share_of_others) == (1, 0)

    def test_a_number(self):
        rules = self.find([n / 100 + 50 * (n % 2) for n in range(100)])
        assert {(rule.column, rule.label) for rule in rules} == {("column", "a"), ("column", "b")}

    def test_sizes_that_are_all_different(self):
        rules = self.find([""] * 60, [(n + 900 * (n % 2) + 100,) * 2 for n in range(60)])
        assert {rule.column for rule in rules} == {"image size"}

    @pytest.mark.parametrize("values", [2, 10, 50, 10**9])
    def test_chance_and_ids_predict_nothing(self, values):
        for seed in range(20):
            cells = np.random.default_rng(seed).integers(0, values, 60)
            assert self.find([f"id{cell}" for cell in cells]) == []

    def test_many_photos_of_two_patients_prove_nothing(self):
        samples = [Sample(str(n), c, group=c, columns={"x": c}) for n, c in enumerate("ab" * 50)]
        assert find_shortcuts(samples, [(9, 9)] * 100) == []


@pytest.fixture
def messy(tmp_path):
    root = classes(tmp_path / "data" / "train", 2, 10).parent
    faults = {
        "test/c0/flipped.jpg": picture(0).transpose(0),
        "test/c0/fine.png": picture(100),
        "test/c1/relabelled.png": picture(1),
        "train/c1/again.png": picture(10, (128, 96)),
    }
    (save(root, faults) / "train/c0/broken\x1b.jpg").write_text("<html>")
    return root


def test_each_fault_is_named_by_file(messy):
    found = audit(messy)
    assert {photo.image: photo.reason for photo in found.left_out} == {
        "train/c0/broken\x1b.jpg": "unreadable",
        "train/c0/1.png": "conflicting labels",
        "test/c1/relabelled.png": "conflicting labels",
        "test/c0/flipped.jpg": "leak between splits",
    }
    assert found.left_out[-1].detail.startswith("the same picture as train/c0/0.png")
    assert (found.read, len(found.dataset.samples)) == (24, 21)
    assert ("train/c1/0.png", "train/c1/again.png") in found.duplicates
    assert "patients may span splits" in found.notes[0]


def test_the_command(messy):
    done = CliRunner().invoke(app, ["audit", str(messy)])
    assert done.exit_code == 1
    assert done.stdout.startswith("Read 24 photos: 21 can be used, and 4 are left out.")
    assert "train/c0/broken\\x1b.jpg: not a photo" in done.stdout
    (messy / "train/c0/broken\x1b.jpg").unlink()
    done = CliRunner().invoke(app, ["audit", str(messy), "--json", "--seed", "3"])
    assert (done.exit_code, json.loads(done.stdout)) == (0, audit(messy, seed=3).to_json())


def test_one_patient_may_have_several_labels_and_a_file_counts_once(tmp_path):
    rows = [f"c{label}/{n}.png,c{label},p{n}" for label in range(2) for n in range(10)]
    classes(tmp_path, 2, 10)
    (tmp_path / "labels.csv").write_text("\n".join(["image,label,patient", *rows, rows[0]]))
    found = audit(tmp_path)
    assert [(photo.image, photo.reason) for photo in found.left_out] == [
        ("c0/0.png", "listed twice")
    ]
    assert len({(s.group, s.split) for s in found.dataset.samples}) == 10
    assert found.notes == ()


def test_a_hundred_classes_of_ten_photos(tmp_path):
    found = audit(classes(tmp_path, 100, 10), side=32)
    assert found.left_out == found.duplicates == found.shortcuts == found.obstacles == ()
    assert Counter(s.split for s in found.dataset.samples) == {
        "train": 400,
        "val": 400,
        "test": 200,
    }
    assert found.thin_classes == {f"c{label}": 4 for label in range(100)}


@pytest.mark.parametrize("coverage", [0.5, 0.8, 0.9, 0.93, 0.95])
def test_thin_means_what_calibration_means_by_it(tmp_path, coverage):
    n = audit(classes(tmp_path, 2, 2), coverage=coverage).val_groups_needed
    bounds = [lower_bound(np.arange(1.0, k + 1), np.arange(k), 1 - coverage) for k in (n - 1, n)]
    assert [bound is None for bound in bounds] == [True, False]


class TestPreparing:
    def prepare(self, data, outliers=None, side=32, **options):
        (cache := data.parent / "cache").mkdir(exist_ok=True)
        return prepare_photos(read_dataset(data), outliers, side, 0, cache, **options), cache

    def test_it_says_and_keeps_what_the_audit_finds(self, messy, capsys):
        photos, _ = self.prepare(messy)
        said = capsys.readouterr().err
        assert "c0 (4), c1 (4)" in said
        assert "\x1b.jpg" not in said
        assert photos.audit.to_json() == audit(messy, side=32).to_json()
        assert [sample.image for sample in photos.dataset.split("test")] == ["test/c0/fine.png"]

    def test_a_prepared_set_is_prepared_again_unchanged(self, messy, tmp_path):
        photos, _ = self.prepare(messy)
        again = prepare_photos(photos.dataset, None, 32, 1, tmp_path)
        assert again.digest() == photos.digest()

    def test_an_outlier_may_not_be_one_of_the_photos(self, messy, tmp_path):
        outliers = save(tmp_path / "things", {"a.png": picture(100), "b.png": picture(200)})
        photos, _ = self.prepare(messy, outliers)
        assert photos.outliers == [outliers / "b.png"]

    def test_originals_are_decoded_once_to_the_runtimes_pixels(self, tmp_path, monkeypatch):
        exif = Image.Exif()
        exif[0x0112] = 6
        data = classes(tmp_path / "data", 2, 4)
        for seed in range(8):  # sides that the decoder's reduction doesn't divide
            picture(50 + seed, (803, 605)).save(data / f"c{seed % 2}/big{seed}.jpg", exif=exif)
        outliers = save(tmp_path / "things", {"a.png": picture(200)})
        decoded, decode = [], pixel_cache.decode
        monkeypatch.setattr(pixel_cache, "decode", lambda *a: decoded.append(1) or decode(*a))
        photos, cache = self.prepare(data, outliers, crop_side=48)
        large = photos.for_cropping(cache, 48)
        assert len(decoded) == 17
        for path, entry in photos.cache.entries.items():
            assert np.array_equal(photos.cache.pixels[entry.row], read_photo(path, 32).pixels)
        cropped = [*photos.dataset.paths(photos.dataset.split("train")), outliers / "a.png"]
        assert np.array_equal(large.pixels, [read_photo(path, 48).pixels for path in cropped])
        larger = photos.for_cropping(cache, 120)
        assert np.array_equal(larger.pixels, [read_photo(path, 120).pixels for path in cropped])

    @pytest.mark.parametrize(
        ("keep", "cause"), [(0, "two classes or more"), (1, "no val photo for c1")]
    )
    def test_data_that_cannot_be_trained_on(self, tmp_path, keep, cause):
        data = classes(tmp_path / "data", 2, 5)
        shutil.rmtree(data / "c1")
        save(data, {f"c1/{n}.png": picture(50) for n in range(keep)})
        assert cause in audit(data).obstacles[0]
        with pytest.raises(DataError, match=cause):
            self.prepare(data)

    def test_no_readable_photo(self, tmp_path):
        (tmp_path / "data").mkdir()
        (tmp_path / "data" / "labels.csv").write_text("image,label\n1.jpg,a")
        with pytest.raises(DataError, match=r"no photo can be read; the first: .*1\.jpg: No such"):
            self.prepare(tmp_path / "data")
