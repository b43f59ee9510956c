"""Getting a recipe's pretrained weights before any other work."""

import huggingface_hub

from pocketderm_train.errors import RecipeError
from pocketderm_train.networks import config_of, create_network
from pocketderm_train.recipe import ENSEMBLE, Recipe, StudentRecipe, TeacherRecipe

_FILES = ("model.safetensors", "pytorch_model.bin")


def fetch_weights(recipe: Recipe) -> None:
    """Download what is not in the cache. Without a network, name all that is missing at once."""
    plans: list[StudentRecipe | TeacherRecipe] = [recipe.student, *recipe.teachers]
    plans += [member.student for member in recipe.members()]
    sizes = {p.network: p.input_size for p in plans if p.pretrained and p.network != ENSEMBLE}
    missing = [name for name in sizes if not _is_cached(name)]
    if on_hub := [repository for name in missing if (repository := config_of(name).hf_hub_id)]:
        try:  # one request, since a download would go on retrying for a minute
            huggingface_hub.file_exists(on_hub[0], _FILES[0])
        except Exception as error:  # the hub client's errors share no base
            raise RecipeError(
                f"can't download {', '.join(f'huggingface.co/{name}' for name in on_hub)} "
                f"({' '.join(str(error).split())}): run `hf download` for each on a machine with "
                "a network, and copy its ~/.cache/huggingface here"
            ) from error
    for name in missing:
        create_network(name, sizes[name], 0, pretrained=True)


def _is_cached(name: str) -> bool:
    config = config_of(name)
    return config.hf_hub_id is not None and any(
        isinstance(huggingface_hub.try_to_load_from_cache(config.hf_hub_id, file), str)
        for file in (*_FILES, config.hf_hub_filename or _FILES[0])
    )
