"""What it takes to build a decision's modules again, ready for their stored weights."""

from typing import Annotated, Self

import torch
from pydantic import AfterValidator, Field
from torch import Tensor

from pocketderm_train.decision import Decision
from pocketderm_train.novelty import check_scorer_name
from pocketderm_train.photo_checks import Metering
from pocketderm_train.recipe import ENSEMBLE, Count, Recipe, StudentRecipe
from pocketderm_train.rounding import fold_batch_norm
from pocketderm_train.settings import Settings
from pocketderm_train.student import Ensemble, Student


def build_student(plan: StudentRecipe, conditions: int, *, pretrained: bool) -> Student:
    return Student(
        plan.network,
        plan.input_size,
        conditions,
        pretrained=pretrained,
        trim=plan.trim,
        hidden=plan.hidden,
        head=plan.head,
        dropout=plan.dropout,
    )


class Blueprint(Settings):
    members: Annotated[list[StudentRecipe], Field(min_length=1)]
    """One student, or the networks of an ensemble."""
    scorer: Annotated[str, AfterValidator(check_scorer_name)]
    novelty_rank: Count
    metering: Metering = "whole"

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        members = recipe.members() if recipe.student.network == ENSEMBLE else [recipe]
        return cls(
            members=[member.student for member in members],
            scorer=recipe.calibration.scorer,
            novelty_rank=recipe.calibration.novelty_rank,
            metering="middle",
        )

    def untrained(self, conditions: int) -> list[Student]:
        return [build_student(plan, conditions, pretrained=False) for plan in self.members]

    def decision(self, members: list[Student], membership: Tensor) -> Decision:
        """Fold the members' batch norms, in place, and put an unfitted decision round them."""
        for member, plan in zip(members, self.members, strict=True):
            fold_batch_norm(member.backbone, torch.zeros(1, plan.input_size, plan.input_size, 3))
        student = members[0] if len(members) == 1 else Ensemble(members)
        return Decision(student, membership, self.novelty_rank, self.scorer, self.metering).eval()
