"""A recipe: every choice of a training run, as data. docs/recipes.md defines each key."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from pocketderm.description import MAX_INPUT_SIZE
from pocketderm_train.networks import check_network_name
from pocketderm_train.novelty import check_scorer_name
from pocketderm_train.settings import Settings

ENSEMBLE = "ensemble"
"""In place of the student's network: the fine-tuned teachers themselves, with nothing distilled."""


def _check_student_name(name: str) -> str:
    return name if name == ENSEMBLE else check_network_name(name)


Network = Annotated[str, AfterValidator(check_network_name)]
Side = Annotated[int, Field(ge=32, le=MAX_INPUT_SIZE)]
Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, lt=1)]
Head = Literal["linear", "prototype", "reciprocal"]
Subset = Literal["all", "head", "middle", "tail"]
Target = Literal["best", "mean", "random", "curriculum"]


class StudentRecipe(Settings):
    network: Annotated[str, AfterValidator(_check_student_name)]
    input_size: Side
    pretrained: bool = True
    trim: Annotated[int, Field(ge=0)] = 0
    hidden: bool = False
    head: Head = "linear"
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0
    conditions: bool = True


class TeacherRecipe(Settings):
    network: Network
    input_size: Side
    pretrained: bool = True
    probe_c: Positive = 10


class Schedule(Settings):
    epochs: Count
    batch_size: Annotated[int, Field(ge=2)]
    learning_rate: Positive
    optimiser: Literal["adamw", "adam", "radam", "sgd"] = "adamw"
    decay: Literal["cosine", "exponential", "steps", "none"] = "cosine"
    weight_decay: Weight = 0
    patience: Annotated[int, Field(ge=0)] = 0
    rival_rate: Positive = 1e-3
    balance: Share = 0
    outliers_per_batch: Count = 4
    collages: Annotated[int, Field(ge=0, le=100_000)] = 0


class EnsembleRecipe(Settings):
    networks: Annotated[list[Network], Field(min_length=1)]
    pretrained: bool = True
    target: Target = "mean"
    schedule: Schedule


class Augmentation(Settings):
    min_crop_area: Annotated[float, Field(gt=0, le=1)] = 1
    flip: Share = 0
    turn: Share = 0
    affine: Share = 0
    colour: Share = 0
    hue: Share = 0
    randaugment: Share = 0
    blur: Share = 0
    smear: Share = 0
    tone: Share = 0
    veil: Share = 0
    watermark: Share = 0
    jpeg: Share = 0
    noise: Share = 0


class Mixup(Settings):
    between: Annotated[list[Subset], Field(min_length=2, max_length=2)]
    alpha: Positive = 1


class Subsets(Settings):
    head: list[str]
    middle: list[str]
    tail: list[str]


class Noise(Settings):
    sigma: Positive
    share: Annotated[float, Field(gt=0, le=1)] = 0.5
    adversarial: bool = False


class Loss(Settings):
    """The weight of each term in `losses.TERMS`, and their constants."""

    labels: Weight = 0
    teacher_logits: Weight = 0
    teacher_features: Weight = 0
    teacher_map: Weight = 0
    adversarial: Weight = 0
    prototype_pull: Weight = 0
    reciprocal_margin: Weight = 0
    outliers: Weight = 0
    temperature: Positive = 2
    smoothing: Annotated[float, Field(ge=0, lt=1)] = 0


class Calibration(Settings):
    retake_rate: Rate = 0.02
    known_pass_rate: Rate = 0.95
    coverage: Rate = 0.9
    scorer: Annotated[str, AfterValidator(check_scorer_name)] = "mahalanobis"
    novelty_rank: Count = 64


class Recipe(Settings):
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    student: StudentRecipe
    teachers: list[TeacherRecipe] = Field(default_factory=list)
    ensemble: EnsembleRecipe | None = None
    schedule: Schedule
    augmentation: Augmentation = Augmentation()
    mixup: Mixup | None = None
    subsets: Subsets | None = None
    noise: Noise | None = None
    loss: Loss
    calibration: Calibration = Calibration()

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        loss, student, augmentation = self.loss, self.student, self.augmentation
        faults = {
            "give loss.labels or loss.teacher_logits a weight above 0": (
                not (loss.labels or loss.teacher_logits)
            ),
            "with no [[teachers]], loss.teacher_features and loss.teacher_map must be 0": (
                not self.teachers and (loss.teacher_features or loss.teacher_map)
            ),
            "loss.teacher_logits and loss.adversarial need [[teachers]] or an [ensemble]": (
                not (self.teachers or self.ensemble) and (loss.teacher_logits or loss.adversarial)
            ),
            f"student.network = '{ENSEMBLE}' needs an [ensemble], and the linear head": (
                student.network == ENSEMBLE and not (self.ensemble and student.head == "linear")
            ),
            "loss.teacher_map can't follow augmentation.affine or augmentation.randaugment": (
                loss.teacher_map and (augmentation.affine or augmentation.randaugment)
            ),
            "loss.prototype_pull and the prototype scorers need student.head = 'prototype'": (
                student.head != "prototype"
                and (loss.prototype_pull or self.calibration.scorer.startswith("prototype"))
            ),
            "loss.reciprocal_margin needs student.head = 'reciprocal'": (
                student.head != "reciprocal" and loss.reciprocal_margin
            ),
        }
        for message, broken in faults.items():
            if broken:
                raise ValueError(message)
        return self

    def members(self) -> list["Recipe"]:
        """The recipe that fine-tunes each network of the ensemble, on the labels alone."""
        if not self.ensemble:
            return []
        return [
            Recipe(
                seed=self.seed,
                student=StudentRecipe(
                    network=network,
                    input_size=self.student.input_size,
                    pretrained=self.ensemble.pretrained,
                    hidden=True,
                    conditions=self.student.conditions,
                ),
                schedule=self.ensemble.schedule,
                augmentation=self.augmentation,
                loss=Loss(labels=1),
            )
            for network in self.ensemble.networks
        ]
