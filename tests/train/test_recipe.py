import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketderm_train.errors import RecipeError
from pocketderm_train.losses import TERMS
from pocketderm_train.recipe import Loss, Schedule
from pocketderm_train.recipe_files import read_recipe, recipe_names


def extending_quick(folder, text):
    (folder / "mine.toml").write_text(f'extends = "quick"\n{text}', encoding="utf-8")
    return read_recipe(folder / "mine.toml")


PAPERS = sorted(set(recipe_names()) - {"default", "fast", "quick", "accelerator"})


@pytest.mark.parametrize("name", PAPERS)
def test_small_gives_every_recipe_one_budget_and_keeps_its_method(name):
    full, small = read_recipe(name), read_recipe(name, small=True)
    plain = read_recipe("plain", small=True)
    assert small.schedule.model_copy(update={"rival_rate": 1e-3}) == plain.schedule
    assert small.augmentation.model_copy(update={"randaugment": 0}) == plain.augmentation
    assert small.student.network in (plain.student.network, "ensemble")
    for part in ("loss", "mixup", "noise", "calibration"):
        assert getattr(small, part) == getattr(full, part)
    assert len(small.members()) == len(full.members())


def test_settings_come_last_and_need_no_quotes():
    settings = ["student.network=resnet18.a1_in1k", "ensemble.schedule.epochs = 3"]
    recipe = read_recipe("kde-ct", small=True, settings=settings)
    assert recipe.student.network == "resnet18.a1_in1k"
    assert (recipe.ensemble.schedule.epochs, recipe.ensemble.target) == (3, "curriculum")


@given(st.sampled_from(["", "seed=", "student=", "mixup.between=", "seed.x="]), st.text())
def test_any_setting_gives_a_recipe_or_our_error(key, text):
    with contextlib.suppress(RecipeError):
        assert read_recipe("mx5", settings=[key + text]).student.input_size >= 32


def test_another_network_does_not_inherit_the_trim():
    assert read_recipe().student.trim == 2
    assert read_recipe(settings=["student.network=resnet18.a1_in1k"]).student.trim == 0
    assert read_recipe(small=True).student.trim == 0


def test_every_loss_term_has_a_weight():
    assert Loss.model_fields.keys() - TERMS.keys() == {"temperature", "smoothing"}


def test_extending_changes_only_what_is_named(tmp_path):
    mine, quick = extending_quick(tmp_path, "schedule.epochs = 2"), read_recipe("quick")
    assert mine.schedule == quick.schedule.model_copy(update={"epochs": 2})
    assert mine.student == quick.student


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("schedule.epoch = 2", "schedule: no key 'epoch'; the keys are epochs, batch_size"),
        ("schedule.epochs = 0", "schedule.epochs: .* greater than or equal to 1"),
        ("student.network = 'mobilenetv3_smal_100'", "nearest are mobilenetv3_small_100"),
        ("student.network = 'hf-hub:someone/model'", "timm has no network"),
        ("teachers = []", r"no \[\[teachers\]\]"),
        ("calibration.scorer = 'odin'", "needs gradients, so it can't be exported"),
        ("calibration.scorer = 'mc-dropout'", "needs random sampling, so it can't be exported"),
        ("calibration.scorer = 'prototype-distance'", "need student.head = 'prototype'"),
        ("schedule.optimiser = 'lion'", "'adamw', 'adam', 'radam' or 'sgd'"),
        ("augmentation.affine = 0.5", "teacher_map can't follow"),
        ("student.network = 'ensemble'", r"needs an \[ensemble\]"),
        ("schedule = [", "not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_the_choices(tmp_path, text, cause):
    with pytest.raises(RecipeError, match=cause):
        extending_quick(tmp_path, text)


def test_an_unknown_name_lists_the_recipes():
    with pytest.raises(RecipeError, match="quick"):
        read_recipe("quack")


@given(
    st.sampled_from(sorted(Schedule.model_fields)),
    st.sampled_from(["nan", "inf", "true", "[]", "{}", "'1'"]) | st.integers().map(str) | st.text(),
)
def test_any_value_gives_a_sound_recipe_or_our_error(tmp_path_factory, key, value):
    with contextlib.suppress(RecipeError):
        recipe = extending_quick(tmp_path_factory.getbasetemp(), f"schedule.{key} = {value}")
        assert 0 <= getattr(recipe.schedule, key) < float("inf")
