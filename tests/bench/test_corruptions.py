import os
import sys
from collections import Counter

import numpy as np
import pytest

from pocketderm import PocketdermError
from pocketderm_bench.corruption_cache import CorruptionCache
from pocketderm_bench.corruptions import library, stratified_sample


def test_the_sample_is_stratified_nested_and_blind_to_order():
    labels = ["a"] * 700 + ["b"] * 299 + ["c"]
    images = [f"{n}.jpg" for n in range(1000)]
    sample = stratified_sample(images, labels, 101)
    assert Counter(labels[k] for k in sample) == {"a": 70, "b": 30, "c": 1}
    assert set(stratified_sample(images, labels, 40)) < set(sample)
    assert sorted(999 - k for k in stratified_sample(images[::-1], labels[::-1], 101)) == sample
    assert stratified_sample(images, labels, 5000) == list(range(1000))


def test_the_cache_keeps_to_its_limit_and_its_own_files(tmp_path):
    cache, array = CorruptionCache(tmp_path, 35e3 / 1e9), np.ones(10_000, np.uint8)
    (tmp_path / "mine.npy").write_bytes(bytes(50_000))
    a, b, c, d, e = (letter * 32 for letter in "abcde")

    def kept():
        return "".join(sorted(path.name[0] for path in tmp_path.iterdir()))

    for age, photo in enumerate((a, b, c)):
        cache.write(photo, "pictures", array, {photo})
        os.utime(next(tmp_path.glob(f"{photo}*")), (age, age))
    assert np.array_equal(cache.read(a, "pictures"), array)
    cache.write(d, "pictures", array, {d})
    assert kept() == "acdm"  # b was the least recently used
    cache.write(e, "pictures", array, {a, c, d, e})
    assert kept() == "acdm"  # a sample larger than the cache keeps what it has

    next(tmp_path.glob(f"{a}*")).write_bytes(b"\x93NUMPY")
    assert cache.read(a, "pictures") is None
    CorruptionCache(tmp_path / "off", 0).write(a, "pictures", array, set())
    assert kept() == "acdm"


def test_a_missing_libgl_names_the_package(tmp_path, monkeypatch):
    (tmp_path / "cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "cv2", raising=False)
    with pytest.raises(PocketdermError, match=r"libGL\.so\.1.*apt-get install libgl1"):
        library()
