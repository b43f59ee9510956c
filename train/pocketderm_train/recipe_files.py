"""Reading a recipe: a built-in one or a TOML file, what it extends, and any overrides."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pocketderm_train.errors import RecipeError
from pocketderm_train.recipe import ENSEMBLE, Recipe
from pocketderm_train.settings import read_toml

DEFAULT_RECIPE = "default"

_FOLDER = Path(__file__).parent / "recipes"
_SMALL = _FOLDER / "overrides" / "small.toml"

Table = dict[str, Any]


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def read_recipe(
    name_or_path: str | Path = DEFAULT_RECIPE, *, small: bool = False, settings: Sequence[str] = ()
) -> Recipe:
    """Read a built-in recipe by name, or a TOML file, which may extend a built-in one.

    `small` scales it to a laptop's CPU. Then each of `settings`, as "schedule.epochs=5", applies.
    """
    if name_or_path in recipe_names():
        path = _FOLDER / f"{name_or_path}.toml"
    elif not (path := Path(name_or_path)).exists():
        raise RecipeError(f"{path}: no such file, nor a recipe ({', '.join(recipe_names())})")
    return recipe_from(read_toml(path), name_or_path, small=small, settings=settings)


def recipe_from(
    table: Table, source: str | Path, *, small: bool = False, settings: Sequence[str] = ()
) -> Recipe:
    """As `read_recipe`, for a table that has been read. `source` names it in errors."""
    table = _resolve(dict(table), source)
    if small:
        table = _merge(table, _small_for(Recipe.from_table(table, source)))
    for setting in settings:
        table = _merge(table, _parse(setting))
    return Recipe.from_table(table, source)


def _resolve(table: Table, source: str | Path) -> Table:
    if (parent := table.pop("extends", None)) is None:
        return table
    if parent not in recipe_names():
        raise RecipeError(
            f"{source}: extends: {parent!r} is not one of {', '.join(recipe_names())}"
        )
    return _merge(_resolve(read_toml(_FOLDER / f"{parent}.toml"), parent), table)


def _merge(base: Table, changes: Table) -> Table:
    merged = dict(base)
    if changes.get("network", base.get("network")) != base.get("network"):
        merged.pop("trim", None)  # it counted the other network's blocks
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def _small_for(recipe: Recipe) -> Table:
    """The override scales the parts that a recipe has, and adds none."""
    small = read_toml(_SMALL)
    if not recipe.ensemble:
        del small["ensemble"]
    if recipe.student.network == ENSEMBLE:
        del small["student"]["network"]
    return small


def _parse(setting: str) -> Table:
    """KEY.KEY=VALUE. The value is TOML, or else text, since a shell strips quotes."""
    key, equals, text = setting.partition("=")
    if not equals:
        raise RecipeError(f"a setting is KEY=VALUE, as in schedule.epochs=5, not {setting!r}")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        value = text.strip()
    for name in reversed(key.split(".")):
        value = {name.strip(): value}
    table: Table = value
    return table
