import json
import re
import shutil
import subprocess
import sys

import pytest

import pocketderm
from pocketderm.bundled import bundled_models
from pocketderm_bench.evaluation import measure
from pocketderm_bench.report import build_report
from pocketderm_bench.summary import details, headline


@pytest.mark.parametrize("page", ["README.md", "docs/predicting.md"])
def test_python_examples_run(repo, page):
    example = "".join(re.findall(r"```python\n(.*?)```", (repo / page).read_text(), re.DOTALL))
    done = subprocess.run([sys.executable, "-c", example], cwd=repo, capture_output=True, text=True)
    assert done.stdout.split()[0] in ("match", "uncertain", "unknown", "retake"), done.stderr
    assert done.returncode == 0, done.stderr


def test_the_training_example_runs(repo, long_tail, tiny_recipe, tmp_path):
    """With a recipe that needs no download, and ONNX for its quicker converter."""
    shutil.copytree(long_tail, tmp_path / "photos")
    (example,) = re.findall(r"```python\n(.*?)```", (repo / "docs/training.md").read_text(), re.S)
    example = example.replace('"default"', repr(str(tiny_recipe(1)))).replace("tflite", "onnx")
    (tmp_path / "example.py").write_text(example)
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "report" / "report.html").exists()


def test_the_guide_can_be_followed(repo, cli, long_tail, tiny_recipe, tmp_path):
    """Each of its commands on drawings, with a recipe that needs no download and one format."""
    guide = (repo / "docs" / "guide.md").read_text()
    photos = shutil.copytree(long_tail, tmp_path / "photos")
    rows = [
        f"{file.relative_to(photos)},{file.parent.name},p{n // 2},{1 + n % 3}"
        for n, file in enumerate(sorted(photos.glob("*/*")))
    ]
    (header,) = re.findall(r"labels.csv +(image,.*)", guide)
    (photos / "labels.csv").write_text("\n".join([header, *rows]))
    (tmp_path / "about.toml").write_text(re.findall(r"```toml\n(.*?)```", guide, re.DOTALL)[0])
    quicker = {"train": ["--recipe", tiny_recipe(25)], "export": ["--format", "tflite,onnx"]}
    for command in map(str.split, re.findall(r"^pocketderm (.*)", guide, re.MULTILINE)):
        done = cli(*command, *quicker.get(command[0], []), cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert len(done.stdout.splitlines()) == 1 + len(rows)
    for report in ("runs/first/report.json", "report/report.json"):
        assert json.loads((tmp_path / report).read_text())["by"]["skin_type"].keys() <= {
            "I",
            "II",
            "III",
        }


def test_links_lead_somewhere(repo):
    for page in [repo / "README.md", *repo.glob("docs/*.md"), *repo.glob("runtime/**/*.md")]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
                ]


@pytest.mark.parametrize("name", ["rash", "lesion"])
def test_a_card_is_its_models(name):
    model = pocketderm.load(name)
    assert model.description.model_id in (model.path.parent / "MODEL_CARD.md").read_text()


@pytest.mark.parametrize(
    ("name", "data", "options"),
    [
        ("rash", "rash", {"by": ["source"]}),
        ("lesion", "lesions", {"by": ["sex"], "matched_as": [["NV", "BKL"]]}),
    ],
)
def test_a_cards_figures_are_the_shipped_files(name, data, options, real_photos):
    objects = {"objects": real_photos / "not_skin" / "test"}
    whole = build_report(measure(name, real_photos / data, unknown=objects), **options)
    report = headline(whole) | details(whole)
    card = (bundled_models()[name] / "MODEL_CARD.md").read_text()
    for part in {"test", "unknown", "objects", *(part for part in report if f"| {part} |" in card)}:
        table = card.split(f"| {part} |")[1].split("\n\n")[0]
        stated = dict(re.findall(r"\| (.*) \| (\d\.\d+) \(", table))
        measured = {name: figure.value for name, figure in report[part].items()}
        # Another processor may put a photo or two on the other side of a threshold.
        assert {k: float(v) for k, v in stated.items()} == pytest.approx(measured, abs=0.012)
    assert report["test"]["balanced accuracy"].value >= {"rash": 0.7, "lesion": 0.55}[name]
    assert report["objects"]["verdict match"].value <= 0.01
