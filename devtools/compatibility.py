"""Finds the changes to a JSON Schema that would break a program written for the old one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]
_FLOORS = ("minimum", "minLength", "minItems")
_CEILINGS = ("maximum", "maxLength", "maxItems")


def breaking_changes(old: Schema, new: Schema, is_input: bool) -> list[str]:
    """An input must still take all that it took. An output may give nothing that it did not."""
    return list(_Comparison(old["$defs"], new["$defs"], is_input).changes(old, new, "$"))


def _forms(schema: Schema, definitions: Schema) -> dict[str, Schema]:
    """What a value may be, by its JSON type."""
    if "$ref" in schema:
        return _forms(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return {k: v for each in schema["anyOf"] for k, v in _forms(each, definitions).items()}
    return {schema.get("type", "string" if "enum" in schema else "any value"): schema}


@dataclass(frozen=True)
class _Comparison:
    old_definitions: Schema
    new_definitions: Schema
    is_input: bool

    def changes(self, old: Schema, new: Schema, path: str) -> Iterator[str]:
        olds, news = _forms(old, self.old_definitions), _forms(new, self.new_definitions)
        written, read = (olds, news) if self.is_input else (news, olds)
        for kind in written:
            if kind in read:
                yield from self._bounds(written[kind], read[kind], path)
                yield from self._parts(olds[kind], news[kind], path)
            elif not (kind == "integer" and "number" in read):
                yield f"{path} {'can no longer' if self.is_input else 'may now'} be {kind}"

    @staticmethod
    def _bounds(written: Schema, read: Schema, path: str) -> Iterator[str]:
        """Whatever the writer may write, the reader must accept."""
        for name in sorted(set(read.get("required", ())) - set(written.get("required", ()))):
            yield f"{path}.{name} has changed whether it is required"
        moved = [k for k in _FLOORS if read.get(k, -math.inf) > written.get(k, -math.inf)]
        moved += [k for k in _CEILINGS if read.get(k, math.inf) < written.get(k, math.inf)]
        moved += [k for k in ("contentEncoding", "pattern") if read.get(k) != written.get(k)]
        if "enum" in read and not set(written.get("enum", [object()])) <= set(read["enum"]):
            moved.append("values")
        yield from (f"{path} has changed its {keyword}" for keyword in moved)

    def _parts(self, old: Schema, new: Schema, path: str) -> Iterator[str]:
        for name, field in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from self.changes(field, new["properties"][name], f"{path}.{name}")
            else:
                yield f"{path}.{name} is gone"
        for was, now in zip(_items(old), _items(new), strict=False):
            yield from self.changes(was, now, f"{path}[]")


def _items(schema: Schema) -> list[Schema]:
    return [each for each in (*schema.get("prefixItems", ()), schema.get("items")) if each]
