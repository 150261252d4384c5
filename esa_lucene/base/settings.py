"""Settings that are checked against their annotations, and the search for good ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal, Self, get_args, get_origin

import msgspec
from msgspec import Meta

from esa_lucene.base.errors import InputError

Count = Annotated[int, Meta(ge=0, le=100_000_000)]
Repeats = Annotated[int, Meta(ge=0, le=100)]
Weight = Annotated[float, Meta(ge=0, le=100)]
Power = Annotated[float, Meta(ge=0, le=10)]
Share = Annotated[float, Meta(ge=0, le=1)]
Choices = dict[str, Any]


class UnknownSetting(InputError):
    """A name or a choice that this release does not have: misspelt, or of a later release."""


@dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for setting in fields(self):
            value = _checked(setting.name, getattr(self, setting.name), setting.type)
            object.__setattr__(self, setting.name, value)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """With some values replaced. A group of settings may be given in part, as a mapping."""
        check_names("setting", changes, [setting.name for setting in fields(self)])
        groups = {
            name: group.changed(value)
            for name, value in changes.items()
            if isinstance(group := getattr(self, name), Settings) and isinstance(value, Mapping)
        }
        return replace(self, **{**changes, **groups})


def check_names(noun: str, given: Any, known: Any) -> None:
    for name in given:
        if name not in known:
            raise UnknownSetting(f"There is no {noun} {name!r}. Choose from: {', '.join(known)}.")


def _checked(name: str, value: Any, annotation: Any) -> Any:
    if isinstance(value, Settings):
        return value
    try:
        # A numpy scalar comes from a parameter grid.
        return msgspec.convert(value.item() if hasattr(value, "item") else value, annotation)
    except msgspec.ValidationError as error:
        if get_origin(annotation) is not Literal:
            raise InputError(f"The setting {name} cannot be {value!r}: {error}.") from None
        choices = " or ".join(map(repr, get_args(annotation)))
        raise UnknownSetting(f"The setting {name} must be {choices}, not {value!r}.") from None


def climb(
    start: Choices,
    grid: Mapping[str, Sequence[Any]],
    merit: Callable[[Choices], float],
    least_gain: float = 0.0,
    reach: int = 1,
) -> Choices:
    """Move one setting at a time, up to `reach` places in its list, while that gains enough."""
    best, before = start, None
    while best != before:
        before = best
        for name, values in grid.items():
            while True:
                at = values.index(best[name]) if best[name] in values else None
                near = values if at is None else values[max(at - reach, 0) : at + reach + 1]
                rival = max(({**best, name: value} for value in near), key=merit)
                if merit(rival) <= merit(best) + least_gain:
                    break
                best = rival
    return best
