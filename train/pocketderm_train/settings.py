"""TOML files read into frozen, validated types."""

import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from pocketderm_train.errors import RecipeError


class Settings(BaseModel):
    """A table of a TOML file. A key that it doesn't have is an error."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if isinstance(table, dict) and (unknown := sorted(table.keys() - cls.model_fields.keys())):
            raise ValueError(f"no key '{unknown[0]}'; the keys are {', '.join(cls.model_fields)}")
        return table

    @classmethod
    def from_table(cls, table: dict[str, Any], source: str | Path) -> Self:
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "top level"
            cause = first["msg"].removeprefix("Value error, ")
            raise RecipeError(f"{source}: {where}: {cause}") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise RecipeError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise RecipeError(f"{path}: not valid TOML ({error})") from error
