import csv
import dataclasses
import json
import shutil
import tracemalloc

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from sklearn.metrics import accuracy_score, roc_auc_score

from pocketderm import PocketdermError, parallel
from pocketderm.photo import read_photo
from pocketderm_bench import corruptions, inference
from pocketderm_bench.corruption_cache import CorruptionCache
from pocketderm_bench.evaluation import evaluate, measure
from pocketderm_bench.gallery import worst_mistakes
from pocketderm_bench.page import render
from pocketderm_bench.report import build_report
from pocketderm_cli.main import app
from pocketderm_export.drawings import PATTERNS, draw_skin
from pocketderm_train.dataset import Dataset, Sample, read_dataset

LABELS = ("acne", "other", "tinea", "zoster", "mole")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Drawings with no splits, some under a label that the model doesn't have."""
    folder = tmp_path_factory.mktemp("data")
    with (folder / "labels.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["image", "label", "source"])
        for n in range(30):
            draw_skin(PATTERNS[n % len(PATTERNS)], (240, 200), n).save(folder / f"{n}.jpg")
            table.writerow([f"{n}.jpg", LABELS[n % 5], "web" if n % 2 else ""])
    return folder


@pytest.fixture(scope="module")
def run(tmp_path_factory, data, rash):
    """The bundled student, as if trained on the first ten drawings."""
    folder = tmp_path_factory.mktemp("run")
    shutil.copy(rash.path.parent / "student.safetensors", folder)
    photos = [
        dataclasses.asdict(sample) | {"split": "train" if n < 10 else "test"}
        for n, sample in enumerate(read_dataset(data).samples)
    ]
    record = {"data": str(data), "photos": photos, "subsets": {"head": ["acne", "tinea"]}}
    (folder / "run.json").write_text(json.dumps(record))
    return folder


def command(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)])


def test_the_command_reports_what_predict_answers(data, rash, drawn_photo, tmp_path):
    objects, out = tmp_path / "objects", tmp_path / "out"
    objects.mkdir()
    shutil.copy(drawn_photo, objects)
    (objects / "broken.jpg").write_bytes(b"<html>")
    done = command("rash", data, "--out", out, "--by", "source", "--unknown", f"things={objects}")
    assert done.exit_code == 1
    assert "broken.jpg: not a photo" in done.stderr
    assert sorted(path.name for path in out.iterdir()) == ["report.html", "report.json"]

    results = [rash.predict(data / f"{n}.jpg") for n in range(30)]
    truth = np.array(LABELS * 6)
    tops = np.array([max(r.probabilities, key=r.probabilities.get) for r in results])
    accuracy = accuracy_score(truth[truth != "mole"], tops[truth != "mole"])
    report = json.loads((out / "report.json").read_text())
    assert report["known"]["accuracy"]["value"] == pytest.approx(accuracy)
    assert report["unknown"]["condition: mole"]["auroc"]["value"] == pytest.approx(
        roc_auc_score(truth == "mole", [r.novelty for r in results])
    )
    assert report["unknown"]["things"]["verdicts"]["match"]["n"] == 1
    assert list(report["by"]["source"]) == ["web", "(not given)"]
    page = (out / "report.html").read_text(encoding="utf-8")
    for text in (done.stdout + done.stderr, page):
        assert f"{accuracy:.3f}" in text
        assert "The data has no splits" in text
    assert (page.count("data:image/svg"), page.count("data:image/jpeg")) == (6, 0)
    with pytest.raises(PocketdermError, match="--overwrite"):
        evaluate("rash", data, out)


def test_a_run_and_its_file_agree_on_the_runs_test_photos(run, data, rash):
    batched, file = measure(run, data), measure(rash.path, data, run=run)
    for outcomes in (batched, file):
        assert [s.image for s in outcomes.dataset.samples] == [f"{n}.jpg" for n in range(10, 30)]
        assert outcomes.subsets == {"head": ["acne", "tinea"]}
    assert batched.answers.probabilities == pytest.approx(file.answers.probabilities, abs=1e-4)
    assert np.array_equal(batched.answers.candidates, file.answers.candidates)


def test_other_scorers_are_set_against_the_same_photos(run, data):
    outcomes = measure(run, data, scorers=True)
    scorers = build_report(outcomes)["unknown"]["conditions"]["scorers"]
    assert {"max-softmax", "energy", "odin", "mahalanobis"} <= set(scorers)
    moles = [sample.label == "mole" for sample in outcomes.dataset.samples]
    for name, scores in outcomes.scores.items():
        assert scorers[name]["auroc"].value == pytest.approx(roc_auc_score(moles, scores))


def test_the_manuals_example_runs(repo, run, data, tmp_path, monkeypatch, capsys):
    record = json.loads((run / "run.json").read_text())
    for name in ("a", "b", "fold-1", "fold-2"):
        folder = shutil.copytree(run, tmp_path / "runs" / name)
        if name == "fold-2":
            for photo in record["photos"]:
                photo["split"] = "train" if photo["split"] == "test" else "test"
        (folder / "run.json").write_text(json.dumps(record))
    shutil.copytree(data, tmp_path / "photos")
    monkeypatch.chdir(tmp_path)
    exec((repo / "docs/evaluating.md").read_text("utf-8").split("```python")[1].split("```")[0])
    assert capsys.readouterr().out.splitlines()[1:] == ["(20, 4)", "0.000 (0.000 to 0.000), n = 16"]
    pooled = json.loads((tmp_path / "pooled" / "report.json").read_text())
    assert pooled["known"]["accuracy"]["n"] == 24


def test_photos_appear_on_request(rash):
    vectors = rash.path.parent / "vectors"
    label = rash.predict(vectors / "match-1.png").label
    samples = tuple(Sample("match-1.png", name) for name in LABELS)
    outcomes = measure("rash", Dataset(vectors, samples))
    page = render(build_report(outcomes), worst_mistakes(outcomes, 2))
    assert page.count("data:image/jpeg") == 3  # two of the three known, and the unknown
    assert f"mole, matched as {label}" in page
    assert f"{label}, matched as" not in page


def test_corruptions_are_the_librarys_seeded_and_made_once(data, run, rash, tmp_path, monkeypatch):
    import imagecorruptions

    assert list(corruptions.CORRUPTIONS) == imagecorruptions.get_corruption_names()
    one = Dataset(data, (Sample("11.jpg", "other"),))
    options = {"corruptions": True, "cache": CorruptionCache(tmp_path / "cache")}
    first = measure("rash", one, **options).corrupted

    clean = read_photo(data / "11.jpg", 224).pixels
    (file,) = (tmp_path / "cache").glob("*pictures*")
    pictures = np.load(file)
    np.random.seed(5)
    assert np.array_equal(corruptions.corrupt(clean), pictures)
    assert np.array_equal(pictures[11, 3], imagecorruptions.corrupt(clean, 4, "contrast"))
    answer = rash.predict(pictures[11, 3])
    assert first.answers.novelty[0, 11, 3] == pytest.approx(answer.novelty)

    # A second model needs no new picture, and the reference isn't asked again.
    asked, prepared = [], inference._prepared
    monkeypatch.setattr(corruptions, "corrupt", None)
    monkeypatch.setattr(inference, "_prepared", lambda *a: asked.append(a[1].run) or prepared(*a))
    report = evaluate(run, one, tmp_path, reference="rash", **options)
    assert asked == [run]
    error = 1 - first.answers.right(["other"]).mean()
    assert report["corruptions"]["reference_error"].value == pytest.approx(error)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "The reference is\n<b>rash</b>" in page
    assert 'alt="Error by severity"' in page


def test_memory_does_not_grow_by_the_photo(data, monkeypatch):
    monkeypatch.setattr(parallel, "default_workers", lambda: 1)  # each reader has a 16 MB buffer

    def peak(count):
        samples = tuple(Sample(f"{n % 30}.jpg", "acne") for n in range(count))
        tracemalloc.start()
        try:
            measure("rash", Dataset(data, samples))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert (peak(450) - peak(50)) / 400 < 4000  # one photo's pixels are 49,152 bytes


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": ["skin"]}, "no column 'skin'; they have label, source"),
        ({"matched_as": [["acne", "NV"]]}, "no label 'NV'"),
        ({"split": "val"}, "no val photos"),
        ({"reference": "rash"}, "give --corruptions"),
        ({"unknown": {"conditions": "."}}, "can't be named"),
        ({"unknown": {"things": "nowhere"}}, "not a folder with photos"),
    ],
)
def test_bad_input_is_named_before_any_work(data, tmp_path, options, words):
    with pytest.raises(PocketdermError, match=words):
        evaluate("rash", data, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_unfit_models_are_refused(data, run, rash):
    with pytest.raises(PocketdermError, match="not a run"):
        measure(data, data)
    with pytest.raises(PocketdermError, match="need a run or a bundled model"):
        measure(rash.path, data, scorers=True)
    with pytest.raises(PocketdermError, match="trained on 8 of these photos"):
        measure("rash", data, corruptions=True, reference=run)


def test_a_runs_own_outliers_are_no_test_of_it(data, run, drawn_photo, tmp_path):
    taught = shutil.copytree(run, tmp_path / "run")
    record = json.loads((run / "run.json").read_text()) | {"outliers": [str(drawn_photo)]}
    (taught / "run.json").write_text(json.dumps(record))
    (tmp_path / "things").mkdir()
    shutil.copy(drawn_photo, tmp_path / "things" / "renamed.jpg")
    with pytest.raises(PocketdermError, match=r"--outliers, such as .*renamed\.jpg"):
        measure(taught, data, unknown={"things": tmp_path / "things"})


@pytest.mark.parametrize("arguments", [["--unknown", "things"], ["--sample-size", "5"]])
def test_wrong_usage(data, tmp_path, arguments):
    done = command("rash", data, "--out", tmp_path, *arguments)
    assert done.exit_code == 2
    assert arguments[0] in done.stderr


def test_a_mirrored_training_photo_is_no_test_photo_for_a_model_file(data, tmp_path):
    for n in range(6):
        shutil.copy(data / f"{n}.jpg", tmp_path)
    Image.open(data / "0.jpg").transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(tmp_path / "6.jpg")
    samples = [Sample(f"{n}.jpg", "acne", split="train" if n < 3 else "test") for n in range(7)]
    outcomes = measure("rash", Dataset(tmp_path, tuple(samples)))
    assert [sample.image for sample in outcomes.dataset.samples] == ["3.jpg", "4.jpg", "5.jpg"]
    assert any("leak between splits" in note for note in outcomes.notes)
