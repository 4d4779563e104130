"""A text with some spans rewritten, and the way between its offsets and the original's."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from jianbao.text.atoms import Span

# A start, an end, and what stands for that text.
Edit = tuple[int, int, str]


class Edited:
    """`text` is `original` with the `edits`, which do not overlap."""

    def __init__(self, original: str, edits: Iterable[Edit] = ()) -> None:
        self.original = original
        self.edits = sorted(edit for edit in edits if original[edit[0] : edit[1]] != edit[2])
        pieces, at = [], 0
        for start, end, new in self.edits:
            pieces += [original[at:start], new]
            at = end
        self.text = "".join(pieces) + original[at:]

    def span(self, start: int, end: int) -> Span:
        """Where a span of the original lies in `text`. It grows to hold what it cuts through."""
        return self._moved(start, is_end=False), self._moved(end, is_end=True)

    def part(self, start: int, end: int) -> str:
        """What stands in `text` for a span of the original."""
        return self.text[slice(*self.span(start, end))]

    def original_span(self, start: int, end: int) -> Span:
        """Where a span of `text` lies in the original."""
        return self._undone.span(start, end)

    @cached_property
    def _undone(self) -> "Edited":
        return Edited(self.text, [(*self.span(a, b), self.original[a:b]) for a, b, _ in self.edits])

    def _moved(self, at: int, is_end: bool) -> int:
        shift = 0
        for start, end, new in self.edits:
            if at <= start:
                break
            if at < end:
                return start + shift + _within(self.original[start:end], new, at - start, is_end)
            shift += len(new) - (end - start)
        return at + shift


def _within(old: str, new: str, at: int, is_end: bool) -> int:
    """The place in `new` for one inside `old`. What both begin or end with can be cut off."""
    if any(map(str.isdigit, old + new)):  # a part of a figure has another value
        return len(new) * is_end
    head = shared_opening(old, new)
    tail = shared_opening(old[head:][::-1], new[head:][::-1])
    if at < head or (at == head and is_end):
        return at
    if len(old) - at <= tail:
        return len(new) - (len(old) - at)
    return len(new) - tail if is_end else head


def shared_opening(ours: str, theirs: str) -> int:
    """How many characters two texts begin with alike."""
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(ours), len(theirs)))


def apart(edits: Sequence[Edit]) -> list[Edit]:
    """The edits that overlap no earlier one."""
    kept: list[Edit] = []
    for edit in edits:
        if all(edit[1] <= start or end <= edit[0] for start, end, _ in kept):
            kept.append(edit)
    return kept
