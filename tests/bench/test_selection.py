import dataclasses
import shutil

import pytest

from pocketderm import PocketdermError
from pocketderm_bench.selection import select
from pocketderm_train.dataset import Dataset, Sample

RECORDED = {"1": "train", "2": "train", "3": "val", "4": "test", "5": "test"}


def dataset(root, splits, label="a"):
    root.mkdir(exist_ok=True)
    for name in splits:
        (root / name).write_text(f"the bytes of {name}")
    return Dataset(root, tuple(Sample(name, label, split=split) for name, split in splits.items()))


def chosen(data, record=None, split="test"):
    return "".join(s.image for s in select(data, ["a"], split, record, {}).dataset.samples)


@pytest.fixture
def record(tmp_path):
    return dataset(tmp_path / "data", RECORDED)


@pytest.mark.parametrize("claimed", ["", "test"])
@pytest.mark.parametrize("split", ["test", "all"])
def test_a_runs_split_overrides_the_datas(record, claimed, split):
    assert chosen(dataset(record.root, dict.fromkeys("123456", claimed)), record, split) == "45"
    # 6 is one that the run left out. Among photos that are mostly new to the run, it is new too.
    assert chosen(dataset(record.root, dict.fromkeys("14678", claimed)), record, split) == "4678"


def test_copied_renamed_or_moved_training_photos_are_still_known(record, tmp_path):
    copy = dataset(tmp_path / "copy", dict.fromkeys("xyz", ""))
    shutil.copy(record.root / "1", copy.root / "x")
    assert chosen(copy, record) == "yz"
    moved = dataset(tmp_path / "moved", dict.fromkeys(RECORDED, ""))
    shutil.rmtree(record.root)
    assert chosen(moved, record) == "45"


def test_other_photos_of_the_same_names_are_not_the_runs(record, tmp_path):
    other = dataset(tmp_path / "other", {"1": "", "4": ""})
    (other.root / "1").write_text("the bytes of 9")
    assert chosen(other, record) == "14"


def test_a_training_patients_other_photos_are_left_out(record):
    data = dataset(record.root, dict.fromkeys("1456789", ""))
    patients = zip(data.samples, "ppqpqrr", strict=True)
    grouped = tuple(dataclasses.replace(sample, group=group) for sample, group in patients)
    assert chosen(Dataset(data.root, grouped), record) == "5789"


def test_a_known_class_is_not_taken_for_unknown_by_its_spelling_or_a_label_map(record):
    for label, source in (("A ", None), ("a finer name", record)):
        selection = select(dataset(record.root, RECORDED, label), ["a"], "test", source, {})
        assert [sample.label for sample in selection.dataset.samples] == ["a", "a"]
        assert selection.kinds == ("", "")


def test_splits(tmp_path):
    data = dataset(tmp_path, RECORDED | {"6": "unknown"})
    assert [chosen(data, split=s) for s in ("test", "val", "all")] == ["456", "3", "123456"]
    with pytest.raises(PocketdermError, match="no test photos"):
        chosen(dataset(tmp_path, {"1": "train", "3": "val", "6": "unknown"}))


def test_data_without_splits_or_with_strange_labels_says_so(tmp_path):
    selection = select(dataset(tmp_path, {"1": "", "2": ""}, "B"), ["a"], "test", None, {})
    assert selection.kinds == ("conditions", "conditions")
    for words in ("has no splits", "unknown conditions: B.", "no patients", "training photos"):
        assert words in " ".join(selection.notes)
