"""Writes schemas/, one JSON Schema for each topic: `make schemas`."""

import json
from pathlib import Path

import msgspec

from jianbao.stream.layout import TOPICS

FOLDER = Path(__file__).parent.parent / "schemas"
_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def generate() -> dict[str, str]:
    """Each file's name and text."""
    schemas = {t.name: {"$schema": _DIALECT, **msgspec.json.schema(t.message)} for t in TOPICS}
    return {
        f"{name}.schema.json": json.dumps(schema, indent=2, ensure_ascii=False) + "\n"
        for name, schema in schemas.items()
    }


if __name__ == "__main__":
    for name, text in generate().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
