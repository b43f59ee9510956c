import contextlib
import csv
import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketderm_train.dataset import Sample, read_dataset, read_table
from pocketderm_train.errors import DataError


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
