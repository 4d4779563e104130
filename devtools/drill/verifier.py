"""Checks what came out against what was said. It shares no code with the workers."""

import json
from collections import defaultdict
from collections.abc import Mapping


class Breach(Exception):
    """A promise was broken."""


class Verifier:
    def __init__(self) -> None:
        self.said: dict[str, str] = defaultdict(str)
        self.out: dict[str, int] = defaultdict(int)
        self.stories: dict[tuple[str, int], bytes] = {}
        self.duplicates = 0

    def say(self, channel: str, text: str) -> None:
        self.said[channel] += text

    def read(self, value: bytes) -> None:
        """Takes the story topic's records, in each partition's order."""
        story = json.loads(value)
        channel, version = story["channel"], (story["id"], story["revision"])
        if version in self.stories:
            self.duplicates += 1
            if self.stories[version] != value:
                raise Breach(f"{channel}: story {story['id']} came twice with different bytes")
            return
        self.stories[version] = value
        text = "".join(c for part in story["sentences"] for c in part["text"] if c.isalnum())
        at = self.out[channel]
        if text != (due := self.said[channel][at : at + len(text)]):
            raise Breach(
                f"{channel}: speech was lost, repeated or reordered after character {at:,}\n"
                f"  said: {due}\n  came: {text}"
            )
        self.out[channel] += len(text)

    def lengths(self) -> dict[str, int]:
        return {channel: len(text) for channel, text in list(self.said.items())}

    def has_out(self, lengths: Mapping[str, int]) -> bool:
        return all(self.out[channel] >= length for channel, length in lengths.items())
