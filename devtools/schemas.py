"""Writes schemas/, a JSON Schema for each message and the AsyncAPI document: `make schemas`."""

import json
import sys
from pathlib import Path

import msgspec

from devtools import asyncapi
from devtools.compatibility import breaking_changes
from jianbao.base.messages import ChangeNotification, Notification, Translation
from jianbao.runtime.kafka import layout
from jianbao.sinks.archive.digest import Digest

FOLDER = Path(__file__).parent.parent / "schemas"
RELEASED = sorted(FOLDER.parent.glob("tests/release/*/schemas/*.schema.json"))
_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_OFF_KAFKA = {
    "notification": Notification,
    "change": ChangeNotification,
    "digest": Digest,
    "translation": Translation,
}


def generate() -> dict[str, str]:
    """Each file's name and text."""
    messages = {topic.name: topic.message for topic in layout.TOPICS} | _OFF_KAFKA
    files = {
        f"{name}.schema.json": {"$schema": _DIALECT, **msgspec.json.schema(message)}
        for name, message in messages.items()
    }
    files["asyncapi.json"] = asyncapi.document()
    return {name: json.dumps(f, indent=2, ensure_ascii=False) + "\n" for name, f in files.items()}


def broken_promises() -> list[str]:
    """How today's messages would break a program that was written for a release's schemas."""
    generated, inputs, problems = generate(), [topic.name for topic in asyncapi.INPUTS], []
    for path in RELEASED:
        topic = path.name.removesuffix(".schema.json")
        if path.name not in generated:
            problems.append(f"{topic}: the topic is gone")
        else:
            old, new = json.loads(path.read_bytes()), json.loads(generated[path.name])
            problems += [f"{topic}: {c}" for c in breaking_changes(old, new, topic in inputs)]
    return list(dict.fromkeys(problems))


if __name__ == "__main__":
    if problems := broken_promises():
        advice = "Add a field instead."
        sys.exit("\n".join(["These changes would break other programs:", *problems, advice]))
    for name, text in generate().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
