import pytest

from pocketderm_train.course import course_of, photos_for
from pocketderm_train.dataset import read_dataset
from pocketderm_train.recipe_files import read_recipe

TINY = [
    "student.input_size=64",
    "student.pretrained=false",
    "schedule.batch_size=8",
    "schedule.epochs=2",
]
TINY_ENSEMBLE = [
    "ensemble.networks=['test_resnet', 'test_efficientnet']",
    "ensemble.pretrained=false",
    "ensemble.schedule.epochs=1",
]


@pytest.fixture(scope="session")
def tiny():
    """A built-in recipe's method, on networks that train in a moment and offline."""

    def scale(name, *settings):
        recipe = read_recipe(name)
        own = [] if recipe.student.network == "ensemble" else ["student.network=test_resnet"]
        scaled = [*own, *TINY, *(TINY_ENSEMBLE if recipe.ensemble else [])]
        if recipe.teachers:
            scaled.append("teachers=[{network='test_vit', input_size=64, pretrained=false}]")
        return read_recipe(name, small=True, settings=[*scaled, *settings])

    return scale


@pytest.fixture(scope="session")
def long_tail(tmp_path_factory, draw_classes):
    """Drawings: 30 of spots, 20 of a ring and 10 of a band."""
    folder = draw_classes(tmp_path_factory.mktemp("long_tail") / "data", 30)
    for label, count in {"ring": 20, "band": 10}.items():
        for index in range(count, 30):
            (folder / label / f"{index}.png").unlink()
    return folder


@pytest.fixture(scope="session")
def course(long_tail, tiny, tmp_path_factory):
    recipe, cache = tiny("plain"), tmp_path_factory.mktemp("course")
    return course_of(recipe, photos_for(recipe, read_dataset(long_tail), None, cache), cache)
