"""Who is mixed with whom."""

import torch

from pocketderm_train.course import Course
from pocketderm_train.errors import RecipeError
from pocketderm_train.recipe import Mixup


class Mixer:
    """x = λ·xᵢ + (1 − λ)·xⱼ with λ ~ Beta(α, α) (Zhang et al. 2018), between two subsets of the
    classes (Mehta et al. 2022). A photo of either draws its partner from the other's photos.
    """

    def __init__(self, recipe: Mixup, course: Course) -> None:
        subsets = course.subsets | {"all": list(course.classes.labels)}
        sides = []
        for name in recipe.between:
            if not subsets[name]:
                raise RecipeError(f"mixup.between: the {name} has no class; give [subsets]")
            members = torch.tensor([course.classes.labels.index(label) for label in subsets[name]])
            sides.append(torch.isin(course.labels, members))
        self._sides = [(sides[0], sides[1].nonzero()[:, 0]), (sides[1], sides[0].nonzero()[:, 0])]
        self._beta = torch.distributions.Beta(recipe.alpha, recipe.alpha)

    def pair(self, index: int) -> tuple[int, float] | None:
        """A partner and λ, or None for a photo that stays unmixed."""
        for inside, partners in self._sides:
            if index < len(inside) and inside[index]:
                return int(partners[torch.randint(len(partners), ())]), float(self._beta.sample())
        return None
