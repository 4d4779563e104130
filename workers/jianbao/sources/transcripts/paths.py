"""Finds values in JSON by a path such as `results.*.alternatives.0.transcript`.

`*` is each item of a list, `%` each value of a map, a number one item, and the empty path the value
itself. Of paths parted by `|`, the first that finds anything counts. A string that holds JSON is
opened on the way.
"""

import json
from contextlib import suppress
from functools import cache
from typing import Any


def find(value: Any, path: str | None) -> list[Any]:
    for steps in _parsed(path):
        found = [value]
        for step in steps:
            found = [inner for each in found for inner in _step(each, step)]
        if found:
            return found
    return []


def first(value: Any, path: str | None) -> Any:
    """The first value that is not null."""
    return next((each for each in find(value, path) if each is not None), None)


def is_empty_list(value: Any, path: str) -> bool:
    """Whether a path that ends in `*` reaches its list, and that has no items."""
    ends = (each.removesuffix(".*") for each in path.split("|") if each.endswith(".*"))
    return any(find(value, end) == [[]] for end in ends)


@cache
def _parsed(path: str | None) -> list[list[str]]:
    return [] if path is None else [each.split(".") if each else [] for each in path.split("|")]


def _step(value: Any, step: str) -> list[Any]:
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, dict):
        return [*value.values()] if step == "%" else [value[step]] if step in value else []
    if isinstance(value, list | tuple):
        return [*value] if step == "*" else [*value[int(step) :][:1]] if step.isdigit() else []
    return []
