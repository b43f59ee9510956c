from collections import Counter, defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketderm_train.dataset import Dataset, Sample
from pocketderm_train.errors import DataError
from pocketderm_train.splits import assign_splits, folds, with_groups


def split(samples, seed=0):
    kept, leaks = assign_splits(samples, seed)
    assert not leaks
    return kept


def photos(label, groups, each=1, **fields):
    return [
        Sample(f"{label}{g}-{i}", label, group=f"{label}{g}", **fields)
        for g in range(groups)
        for i in range(each)
    ]


def sides(samples):
    found = defaultdict(set)
    for sample in samples:
        found[sample.group].add("test" if sample.split == "unknown" else sample.split)
    return found.values()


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


def test_the_order_of_the_rows_changes_nothing():
    samples = photos("a", 30) + photos("b", 30)
    assert split(samples) == split(samples[::-1])[::-1]


def test_copies_join_their_groups():
    samples = [Sample("1", "a", group="q"), Sample("2", "a", group="p"), Sample("3", "a")]
    samples += [Sample("4", "b", group="q"), Sample("5", "b")]
    assert [s.group for s in with_groups(samples, [[0, 1]])] == ["p", "p", "3", "p", "5"]


@pytest.mark.parametrize("seed", range(5))
def test_patients_with_several_labels_leave_every_label_its_shares(seed):
    rare = [Sample(f"r{g}", "rare", group=f"common{g}") for g in range(10)]
    drawn = split(photos("common", 100) + rare, seed)
    assert Counter((s.label, s.split) for s in drawn) == {
        ("common", "train"): 65,
        ("common", "val"): 20,
        ("common", "test"): 15,
        ("rare", "train"): 4,
        ("rare", "val"): 4,
        ("rare", "test"): 2,
    }


def test_val_is_taken_from_train_and_never_from_test():
    test = [Sample("t", "a", group="t", split="test")]
    drawn = split(photos("a", 10, split="train") + photos("b", 10, split="train") + test)
    assert Counter(s.split for s in drawn) == {"train": 12, "val": 8, "test": 1}
    assert drawn[-1:] == test


@pytest.mark.parametrize(
    ("splits", "left_out"),
    [
        (("test", "train", "val"), ["test", "val"]),
        (("test", "val"), ["test"]),
        (("unknown", "train"), ["unknown"]),
        (("unknown", "test"), []),
    ],
)
def test_a_group_that_spans_splits_loses_its_held_out_photos(splits, left_out):
    samples = [Sample(name, "a", group="g", split=name) for name in splits]
    kept, leaks = assign_splits(samples, 0)
    assert [leak.image for leak in leaks] == left_out
    assert kept == [sample for sample in samples if sample.split not in left_out]


def test_a_class_whose_val_all_leaks_gets_another():
    leaking = [Sample("v", "a", group="a0", split="val")]
    others = [*photos("b", 5, split="train"), Sample("w", "b", group="w", split="val")]
    kept, leaks = assign_splits(photos("a", 10, split="train") + leaking + others, 0)
    assert [leak.image for leak in leaks] == ["v"]
    assert Counter(s.label for s in kept if s.split == "val") == {"a": 4, "b": 1}


def test_splits_are_given_for_all_or_none():
    with pytest.raises(DataError, match="a0-0 has no split"):
        split(photos("a", 9) + photos("b", 9, split="train"))


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 12), st.integers(0, 3)), max_size=40),
    st.sampled_from([("", "", "", "unknown"), ("train", "val", "test", "unknown")]),
)
def test_no_group_spans_splits_and_no_photo_vanishes(rows, names):
    samples = [Sample(str(n), a, "", str(b), names[c]) for n, (a, b, c) in enumerate(rows)]
    kept, leaks = assign_splits(samples, 0)
    assert all(len(splits) == 1 for splits in sides(kept))
    assert sorted(photo.image for photo in (*kept, *leaks)) == sorted(s.image for s in samples)
    assert assign_splits(kept, 0)[1] == []


def test_folds_test_every_known_photo_once():
    known = photos("common", 100, each=2, split="train") + photos("thin", 15, split="test")
    strange = photos("strange", 3, split="unknown")
    dataset = Dataset(Path(), tuple(known + strange))
    parts = folds(dataset, 5, seed=0)
    tested = Counter(sample.image for part in parts for sample in part.split("test"))
    assert tested == Counter(sample.image for sample in known)
    for part in parts:
        assert Counter((s.label, s.split) for s in part.samples) == {
            ("common", "train"): 128,
            ("common", "val"): 32,
            ("common", "test"): 40,
            ("thin", "train"): 7,
            ("thin", "val"): 5,
            ("thin", "test"): 3,
            ("strange", "unknown"): 3,
        }
        assert all(len(splits) == 1 for splits in sides(part.samples))
    assert parts == folds(dataset, 5, seed=0) != folds(dataset, 5, seed=1)


@pytest.mark.parametrize(("k", "cause"), [(1, "two folds or more"), (5, "5 folds in b:")])
def test_folds_that_cannot_be_made(k, cause):
    with pytest.raises(DataError, match=cause):
        folds(Dataset(Path(), tuple(photos("a", 20) + photos("b", 4))), k, 0)
