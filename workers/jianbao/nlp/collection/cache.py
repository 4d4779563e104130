"""What the collection needs of a cache. Any entry may vanish at any time."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Literal, Protocol

Kind = Literal["statistics", "retrieved"]


class Cache(Protocol):
    def get(self, kind: Kind, keys: Sequence[str]) -> list[bytes | None]: ...

    def put(self, kind: Kind, entries: Mapping[str, bytes]) -> None: ...

    def delete(self, kind: Kind, keys: Sequence[str]) -> None: ...


class MemoryCache:
    """A cache in memory, which keeps the entries that were written last."""

    def __init__(self, capacity: int = 1024) -> None:
        self._capacity = capacity
        self._entries: OrderedDict[tuple[Kind, str], bytes] = OrderedDict()

    def get(self, kind: Kind, keys: Sequence[str]) -> list[bytes | None]:
        return [self._entries.get((kind, key)) for key in keys]

    def put(self, kind: Kind, entries: Mapping[str, bytes]) -> None:
        self._entries.update(((kind, key), value) for key, value in entries.items())
        while len(self._entries) > self._capacity:
            self._entries.popitem(last=False)

    def delete(self, kind: Kind, keys: Sequence[str]) -> None:
        for key in keys:
            self._entries.pop((kind, key), None)
