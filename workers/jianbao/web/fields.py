"""`fields=`, which makes an answer small. What it keeps stays in its place."""

from functools import cache
from typing import Annotated, Any, TypeAlias

from litestar.params import QueryParameter
from msgspec import inspect

from jianbao.base.errors import InputError

TheFields: TypeAlias = Annotated[
    str,
    QueryParameter(
        description="Only these fields, such as `aired,display` or `sentences.text`, and the id. "
        "A story's own need no `story.` before them. The others are left out, even if required.",
        max_length=1_000,
    ),
]
# Each field that is kept, and what is kept of it. None keeps all.
_Tree: TypeAlias = dict[str, "_Tree | None"]


def _parts(kind: inspect.Type) -> dict[str, inspect.Type]:
    if isinstance(kind, inspect.StructType):
        return {field.name: field.type for field in kind.fields}
    if isinstance(kind, inspect.UnionType):
        return {name: part for each in kind.types for name, part in _parts(each).items()}
    return _parts(kind.item_type) if isinstance(kind, inspect.ListType) else {}


@cache
def _fields_of(item: type) -> dict[str, inspect.Type]:
    return _parts(inspect.type_info(item))


class Fields:
    """The fields that were asked for, of an `item` that holds a `story`."""

    def __init__(self, asked: str, item: type, always: tuple[str, ...] = ("story.id",)) -> None:
        self._own, self._tree = _fields_of(item), _Tree()
        paths = [path for part in asked.split(",") if (path := part.strip())]
        for path in (*always, *paths) if paths else ():
            names = path.split(".")
            self._add(names if names[0] in self._own else ["story", *names], path)

    def _add(self, names: list[str], path: str) -> None:
        known, tree = self._own, self._tree
        for depth, name in enumerate(names):
            if name not in known:
                choices = [*known, *(self._own if names[: depth + 1] == ["story", path] else ())]
                there = f"there are {', '.join(choices)}" if choices else "it has no parts"
                raise InputError(f"fields has no {path[:60]!r}; {there}", "parameter")
            known = _parts(known[name])
        for name in names[:-1]:
            if (inner := tree.setdefault(name, {})) is None:
                return
            tree = inner
        tree[names[-1]] = None

    def of(self, item: object) -> Any:
        return _kept(item, self._tree or None)


def _kept(value: object, tree: _Tree | None) -> object:
    if tree is None or value is None:
        return value
    if isinstance(value, list):
        return [_kept(each, tree) for each in value]
    return {name: _kept(getattr(value, name), inner) for name, inner in tree.items()}
