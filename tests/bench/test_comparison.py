import csv
import json

import pytest

from pocketderm_bench import runs
from pocketderm_bench.comparison import Study, compare, read_study
from pocketderm_export.drawings import PATTERNS, draw_skin
from pocketderm_train import loop
from pocketderm_train.errors import RecipeError, RunError
from pocketderm_train.run import dataset_of


def test_the_papers_list_their_models():
    back, mehta = read_study("back-2021"), read_study("mehta-2022")
    assert len({recipe.student.network for recipe in back.recipes.values()} - {"ensemble"}) == 11
    assert (len(back.recipes), back.corruptions) == (13 + 2 * 6, True)
    assert (len(mehta.recipes), mehta.folds, mehta.scorers) == (13, 5, True)
    assert len(read_study("back-2021", small=True).recipes) == 8


def test_two_recipes_of_one_name_are_refused():
    with pytest.raises(RecipeError, match="name of its own"):
        read_study("plain,elsewhere/plain.toml")


def test_a_comparison_is_tabulated_and_its_runs_are_kept(tiny, long_tail, tmp_path, monkeypatch):
    recipes = {name: tiny(name) for name in ("mc-dropout", "mx5-prototype")}
    study, unknown = Study(recipes, scorers=True), {"rings": long_tail / "ring"}
    compare(study, long_tail, tmp_path, unknown=unknown)
    with (tmp_path / "comparison.csv").open() as file:
        table = {(row["recipe"], row["figure"]): row for row in csv.DictReader(file)}
    first, second = (json.loads((tmp_path / n / "report.json").read_text()) for n in recipes)
    gap = second["unknown"]["rings"]["auroc"]["value"] - first["unknown"]["rings"]["auroc"]["value"]
    assert float(table["mx5-prototype", "unknown/rings/auroc"]["difference"]) == pytest.approx(
        gap, abs=1e-4
    )
    assert {"odin", "mc-dropout", "energy"} <= first["unknown"]["rings"]["scorers"].keys()
    assert ("mx5-prototype", "unknown/rings/scorers/prototype-distance/auroc") in table
    assert ("mx5-prototype", "known/subsets/tail") in table

    monkeypatch.setattr(loop, "fit", None)  # any training now fails
    assert compare(Study(recipes), long_tail, tmp_path)
    with pytest.raises(RunError, match="different recipe"):
        compare(Study({"mc-dropout": tiny("plain")}), long_tail, tmp_path)


def test_cross_validation_judges_every_photo_once(tiny, long_tail, tmp_path):
    report = runs.train(long_tail, tmp_path / "run", tiny("plain"), folds=3)
    tests = [dataset_of(tmp_path / "run" / f"fold-{k}").split("test") for k in (1, 2, 3)]
    images = [sample.image for test in tests for sample in test]
    assert len(images) == len(set(images)) == report["known"]["accuracy"].n == 60
    with pytest.raises(RunError, match="already exists"):
        runs.train(long_tail, tmp_path / "run", tiny("plain"), folds=3)


@pytest.mark.parametrize("classes", [2, 100])
def test_ten_photos_a_class(tiny, tmp_path, capsys, classes):
    for number in range(10 * classes):
        folder = tmp_path / "data" / f"class {number % classes}"
        folder.mkdir(parents=True, exist_ok=True)
        draw_skin(PATTERNS[number % classes % 3], (64, 64), number).save(folder / f"{number}.png")
    recipe = tiny("quick", "schedule={epochs=1, batch_size=32}")
    report = runs.train(tmp_path / "data", tmp_path / "run", recipe)
    assert len(report["models"][0]["labels_without_guarantee"]) == classes
    assert len(report["known"]["classes"]) == classes
    before_training = capsys.readouterr().err.partition("Training the student")[0]
    assert "class 1" in before_training
