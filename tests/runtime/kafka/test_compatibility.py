"""No change to a public schema breaks a program that was written for it."""

import json
from functools import reduce
from typing import Annotated, Literal

import msgspec
import pytest

from devtools import asyncapi, schemas
from devtools.compatibility import breaking_changes
from jianbao.runtime.kafka import layout

Short = Annotated[str, msgspec.Meta(max_length=8)]


def test_no_public_schema_is_broken():
    assert {"segments.schema.json", "stories.schema.json"} < {p.name for p in schemas.RELEASED}
    assert schemas.broken_promises() == []


def test_a_released_field_cannot_be_dropped_by_writing_the_schemas_again(monkeypatch):
    today = schemas.generate()
    stories = json.loads(today["stories.schema.json"])
    del stories["$defs"]["Mention"]["properties"]["canonical"]
    today["stories.schema.json"] = json.dumps(stories)
    monkeypatch.setattr(schemas, "generate", lambda: today)
    assert schemas.broken_promises() == ["stories: $.sentences[].mentions[].canonical is gone"]


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ([("a", str)], [("a", str), ("b", int, 0)], ""),
        ([("a", str)], [("a", str), ("b", int)], "input"),
        ([("a", str)], [("a", str, "")], "output"),
        ([("a", str, "")], [("b", str, "")], "input output"),
        ([("a", str)], [("a", str | None)], "output"),
        ([("a", int)], [("a", float)], "output"),
        ([("a", list[str])], [("a", list[int])], "input output"),
        ([("a", tuple[int, int])], [("a", tuple[int, int, int])], "input output"),
        ([("a", str)], [("a", Short)], "input"),
        ([("a", Literal["x"])], [("a", Literal["x", "y"])], "output"),
        ([("a", str)], [("a", Literal["x"])], "input"),
    ],
)
def test_a_change_is_judged_by_who_writes_the_message(old, new, breaks):
    old, new = (msgspec.json.schema(msgspec.defstruct("M", fields)) for fields in (old, new))
    assert bool(breaking_changes(old, new, is_input=True)) == ("input" in breaks)
    assert bool(breaking_changes(old, new, is_input=False)) == ("output" in breaks)


def references(node):
    if isinstance(node, dict):
        for name, value in node.items():
            yield from [value] if name == "$ref" else references(value)


def test_the_asyncapi_document_uses_every_topic_and_its_references_resolve():
    document = asyncapi.document()
    used = {operation["channel"]["$ref"] for operation in document["operations"].values()}
    assert used == {f"#/channels/{name}" for name in (*(t.name for t in layout.TOPICS), "webhook")}
    for reference in references(document):
        file, _, path = reference.partition("#/")
        root = json.loads((schemas.FOLDER / file).read_bytes()) if file else document
        assert reduce(dict.get, path.split("/"), root), reference
