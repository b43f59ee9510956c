"""A recipe: every choice of a training run, as data. docs/training.md defines each key."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from pocketderm.description import MAX_INPUT_SIZE
from pocketderm_train.errors import RecipeError
from pocketderm_train.networks import check_network_name
from pocketderm_train.settings import Settings, read_toml

DEFAULT_RECIPE = "quick"

_FOLDER = Path(__file__).parent / "recipes"

Network = Annotated[str, AfterValidator(check_network_name)]
Side = Annotated[int, Field(ge=32, le=MAX_INPUT_SIZE)]
Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, lt=1)]


class StudentRecipe(Settings):
    network: Network
    input_size: Side
    pretrained: bool = True
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0


class TeacherRecipe(Settings):
    network: Network
    input_size: Side
    pretrained: bool = True
    probe_c: Positive = 10


class Schedule(Settings):
    epochs: Count
    batch_size: Annotated[int, Field(ge=2)]
    learning_rate: Positive
    weight_decay: Weight = 0
    balance: Share = 0
    outliers_per_batch: Count = 4


class Augmentation(Settings):
    min_crop_area: Annotated[float, Field(gt=0, le=1)] = 1
    flip: Share = 0
    turn: Share = 0
    colour: Share = 0
    blur: Share = 0
    jpeg: Share = 0
    noise: Share = 0


class Loss(Settings):
    """The weight of each term in `losses.TERMS`."""

    labels: Weight = 0
    teacher_logits: Weight = 0
    teacher_features: Weight = 0
    teacher_map: Weight = 0
    outliers: Weight = 0
    temperature: Positive = 2


class Calibration(Settings):
    retake_rate: Rate = 0.02
    known_pass_rate: Rate = 0.95
    coverage: Rate = 0.9
    novelty_rank: Count = 64


class Recipe(Settings):
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    student: StudentRecipe
    teachers: list[TeacherRecipe] = Field(default_factory=list)
    schedule: Schedule
    augmentation: Augmentation = Augmentation()
    loss: Loss
    calibration: Calibration = Calibration()

    @model_validator(mode="after")
    def _losses_have_targets(self) -> Self:
        loss = self.loss
        if not (loss.labels or loss.teacher_logits):
            raise ValueError("give loss.labels or loss.teacher_logits a weight above 0")
        if not self.teachers and (loss.teacher_logits or loss.teacher_features or loss.teacher_map):
            raise ValueError("with no [[teachers]], every loss.teacher_* must be 0")
        return self


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def read_recipe(name_or_path: str | Path) -> Recipe:
    """Read a built-in recipe by name, or a TOML file, which may extend a built-in one."""
    if name_or_path in recipe_names():
        path = _FOLDER / f"{name_or_path}.toml"
    elif not (path := Path(name_or_path)).exists():
        raise RecipeError(f"{path}: no such file, nor a recipe ({', '.join(recipe_names())})")
    return Recipe.from_table(_resolve(path), path)


def _resolve(path: Path) -> dict[str, Any]:
    table = read_toml(path)
    if (parent := table.pop("extends", None)) is None:
        return table
    if parent not in recipe_names():
        raise RecipeError(f"{path}: extends: {parent!r} is not one of {', '.join(recipe_names())}")
    merged = _resolve(_FOLDER / f"{parent}.toml")
    for key, value in table.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both_tables else value
    return merged
