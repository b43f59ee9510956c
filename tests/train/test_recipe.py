import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketderm_train.errors import RecipeError
from pocketderm_train.losses import TERMS
from pocketderm_train.recipe import Loss, Schedule, read_recipe, recipe_names


def extending_quick(folder, text):
    (folder / "mine.toml").write_text(f'extends = "quick"\n{text}', encoding="utf-8")
    return read_recipe(folder / "mine.toml")


@pytest.mark.parametrize("name", recipe_names())
def test_built_in_recipes_distil(name):
    assert read_recipe(name).teachers


def test_every_loss_term_has_a_weight():
    assert Loss.model_fields.keys() - TERMS.keys() == {"temperature"}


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
