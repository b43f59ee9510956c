import contextlib
import csv
import dataclasses
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketderm_train.dataset import Sample, read_dataset, read_table
from pocketderm_train.errors import DataError
from pocketderm_train.splits import assign_splits


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_a_folder_per_class(tmp_path):
    touch(tmp_path, "a/1.JPG", "a/._1.JPG", "a/Thumbs.db", "b/deep/2.png", ".git/3.png")
    assert read_dataset(tmp_path).samples == (Sample("a/1.JPG", "a"), Sample("b/deep/2.png", "b"))


def test_split_folders_are_not_classes(tmp_path):
    touch(tmp_path, "Train/a/1.jpg", "val/a/2.jpg")
    assert [(s.label, s.split) for s in read_dataset(tmp_path).samples] == [
        ("a", "train"),
        ("a", "val"),
    ]


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    text = "\ufeffImage, Label ,age\r\n\r\nx\\1.jpg, acne ,40\r\n,,\r\n"
    (tmp_path / "labels.csv").write_bytes(text.encode())
    assert read_dataset(tmp_path).samples == (Sample("x/1.jpg", "acne"),)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"file,label\n1.jpg,a", "must name the columns"),
        (b"image,label\n1.jpg,", "line 2: the label is empty"),
        (b"image,label\n1.jpg,a,b", "line 2: too many cells"),
        (b"image,label,split\n1.jpg,a,tset", "split 'tset'"),
        (b"image,label\n1.jpg,acn\xe9", "UTF-8"),
        (b"image,label\n", "no labelled photos"),
    ],
)
def test_a_bad_table_names_the_cause(tmp_path, content, cause):
    (tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(DataError, match=cause):
        read_dataset(tmp_path)


CELL = st.text(st.characters(exclude_characters="\\", codec="utf-8")).map(str.strip).filter(bool)


@given(st.lists(st.builds(Sample, CELL, CELL, CELL, CELL, st.just("val")), max_size=4))
def test_a_table_round_trips(tmp_path_factory, samples):
    table = tmp_path_factory.getbasetemp() / "round-trip.csv"
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([Sample.__annotations__, *map(dataclasses.astuple, samples)])
    assert read_table(table) == samples


@given(st.binary(max_size=40) | st.text(',"\r\n a', max_size=20).map(str.encode))
def test_any_table_gives_samples_or_our_error(tmp_path_factory, rows):
    table = tmp_path_factory.getbasetemp() / "any.csv"
    table.write_bytes(b"image,label\n" + rows)
    with contextlib.suppress(DataError):
        assert all(sample.image and sample.label for sample in read_table(table))


def split(samples, seed=0):
    return assign_splits(samples, [sample.image for sample in samples], seed)


def photos(label, groups, each=1, **fields):
    return [
        Sample(f"{label}{g}-{i}", label, group=f"{label}{g}", **fields)
        for g in range(groups)
        for i in range(each)
    ]


def test_splits_are_stratified_grouped_and_seeded():
    samples = photos("common", 100, each=2) + photos("thin", 30)
    drawn = split(samples)
    assert Counter((s.label, s.split) for s in drawn) == {
        ("common", "train"): 130,
        ("common", "val"): 40,
        ("common", "test"): 30,
        ("thin", "train"): 14,
        ("thin", "val"): 12,
        ("thin", "test"): 4,
    }
    assert len({(s.group, s.split) for s in drawn}) == 130
    assert drawn == split(samples) != split(samples, seed=1)


def test_copies_of_a_picture_stay_together():
    samples = photos("a", 40) + photos("b", 40)
    drawn = assign_splits(samples, [str(n // 2) for n in range(80)], 0)
    assert [s.split for s in drawn[::2]] == [s.split for s in drawn[1::2]]


def test_val_is_taken_from_train_and_never_from_test():
    test = [Sample("t", "a", group="t", split="test")]
    drawn = split(photos("a", 10, split="train") + photos("b", 10, split="train") + test)
    assert Counter(s.split for s in drawn) == {"train": 12, "val": 8, "test": 1}
    assert drawn[-1:] == test


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (photos("a", 9), "two classes"),
        (photos("a", 9) + photos("b", 1), "no val photo for b"),
        (photos("a", 9) + photos("b", 9, split="train"), "has no split"),
        ([Sample("1", "a", "", "g", "train"), Sample("2", "a", "", "g", "val")], "share a group"),
    ],
)
def test_data_that_cannot_be_split(samples, cause):
    with pytest.raises(DataError, match=cause):
        split(samples)
