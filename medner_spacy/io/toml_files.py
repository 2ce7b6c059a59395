"""Users' TOML files, checked against a model."""

import tomllib
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from ..util.errors import MednerError

_Model = TypeVar("_Model", bound=BaseModel)


def parse_toml(model: type[_Model], source: str, name: str) -> _Model:
    """`name` is for errors."""
    try:
        return model.model_validate(tomllib.loads(source))
    except tomllib.TOMLDecodeError as error:
        raise MednerError(f"{name}: not valid TOML: {error}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(str(part) for part in fault["loc"] if part != "[key]")
        cause = "No such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise MednerError(f"{name}: {where}: {cause}.") from None
