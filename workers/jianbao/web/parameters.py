"""The parameters that routes share, and the refusal of any that a route does not take."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, NamedTuple, TypeAlias

from litestar import Request
from litestar.di import NamedDependency, Provide
from litestar.openapi.spec import Parameter, Schema
from litestar.params import QueryParameter, SkipValidation

from jianbao.base.errors import InputError
from jianbao.base.times import Zone, span_of, zone_named
from jianbao.runtime.briefs import current_lists
from jianbao.sinks.archive.search import Filter, Hit
from jianbao.web.backend import Backend

LARGEST_PAGE = 500

TheBackend: TypeAlias = NamedDependency[SkipValidation[Backend]]
TheZone: TypeAlias = NamedDependency[SkipValidation[Zone]]
TheFilter: TypeAlias = NamedDependency[SkipValidation[Filter]]


def _described(text: str, **limits: Any) -> QueryParameter:
    return QueryParameter(description=text, **limits)


def _zone(
    backend: TheBackend,
    zone: Annotated[str, _described("Such as Asia/Shanghai. By default, the server's.")] = "",
) -> Zone:
    return zone_named(zone or backend.zone)


def _unnamed(
    backend: TheBackend,
    time_zone: TheZone,
    search: Annotated[str, _described("Words, with OR, -word, brackets and phrases.")] = "",
    channel: Annotated[list[str] | None, _described("Any of these channels.")] = None,
    speaker: Annotated[str, _described("A speaker's label.")] = "",
    review: Annotated[str, _described("`any`, `none`, or one reason for a review.")] = "",
    event: Annotated[int | None, _described("An event's id.", ge=0, le=2**62)] = None,
    story: Annotated[str, _described("A story's id.")] = "",
    topic: Annotated[str, _described("A topic's name.")] = "",
    since: Annotated[str, _described("A date, a date and time, or 24h or 7d ago.")] = "",
    until: Annotated[str, _described("The same. A date is included.")] = "",
) -> Filter:
    first, last = span_of(since, until, time_zone)
    return Filter(
        search=search,
        channels=[*filter(None, channel or ())],
        speaker=speaker,
        review=review,
        event=event,
        story=story,
        topic=current_lists(backend.archive, backend.files).topics.named(topic) if topic else None,
        since=first,
        until=last,
    )


def _wanted(
    unnamed: TheFilter,
    names: Annotated[list[str] | None, _described("All of these names.", name="name")] = None,
) -> Filter:
    return replace(unnamed, names=[*filter(None, names or ())])


class Paging(NamedTuple):
    """A cursor is an offset, or for stories the last one's place, which no new story shifts."""

    limit: int
    cursor: str

    @property
    def offset(self) -> int:
        if self.cursor and not (self.cursor.isdecimal() and len(self.cursor) < 16):
            raise self._damaged()
        return int(self.cursor or 0)

    @property
    def place(self) -> Hit | None:
        aired, _, key = self.cursor.rpartition("_")
        try:
            return Hit(float(aired), int(key)) if self.cursor else None
        except ValueError:
            raise self._damaged() from None

    def next_offset(self, total: int) -> str | None:
        return str(self.offset + self.limit) if self.offset + self.limit < total else None

    def next_place(self, hits: list[Hit]) -> str | None:
        return "{}_{}".format(*hits[self.limit - 1]) if len(hits) > self.limit else None

    def _damaged(self) -> InputError:
        return InputError("the cursor is damaged; give the `next` of the page before")


ThePaging: TypeAlias = NamedDependency[SkipValidation[Paging]]
_CURSOR = r"^(-?[0-9.e+-]{1,30}_)?[0-9]{0,15}$"


def _paging(
    limit: Annotated[int, _described("The most on a page.", ge=1, le=LARGEST_PAGE)] = 50,
    cursor: Annotated[str, _described("The `next` of the page before.", pattern=_CURSOR)] = "",
) -> Paging:
    return Paging(limit, cursor)


_PROVIDERS: dict[str, Callable[..., object]] = {
    "time_zone": _zone,
    "unnamed": _unnamed,
    "wanted": _wanted,
    "paging": _paging,
}
DEPENDENCIES = {
    name: Provide(each, sync_to_thread=each is _unnamed) for name, each in _PROVIDERS.items()
}


def _takes_several(parameter: Parameter) -> bool:
    assert isinstance(parameter.schema, Schema)
    return any(isinstance(each, Schema) and each.items for each in parameter.schema.one_of or ())


async def refuse_other_parameters(request: Request[Any, Any, Any]) -> None:
    """Holds a request to the OpenAPI document, since Litestar would pass over the rest."""
    if request.method == "OPTIONS":
        return
    path = (request.app.openapi_schema.paths or {})[request.scope["path_template"]]
    taken = {
        each.name: each
        for each in getattr(path, request.method.lower()).parameters or ()
        if each.param_in == "query"
    }
    for name, count in Counter(name for name, _ in request.query_params.multi_items()).items():
        if name not in taken:
            known = f"it takes {', '.join(sorted(taken))}" if taken else "it takes none"
            raise InputError(f"this route has no parameter {name[:40]!r}; {known}", "parameter")
        if count > 1 and not _takes_several(taken[name]):
            raise InputError(f"{name} is given {count} times; give it once", "parameter")
