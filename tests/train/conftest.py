import pytest

from pocketderm_train.course import course_of, photos_for
from pocketderm_train.dataset import read_dataset


@pytest.fixture(scope="session")
def course(long_tail, tiny, tmp_path_factory):
    recipe, cache = tiny("plain"), tmp_path_factory.mktemp("course")
    return course_of(recipe, photos_for(recipe, read_dataset(long_tail), None, cache), cache)
