"""The route by which a program keeps a copy of the archive."""

from typing import Annotated

from litestar import Router, get
from litestar.params import QueryParameter

from jianbao.base.messages import Change, ChangePage
from jianbao.web.fields import Fields, TheFields
from jianbao.web.parameters import LARGEST_PAGE, TheBackend

_CURSOR = "The `next` of the page before. With none, every story comes; `now` skips them."


@get("/changes", sync_to_thread=True)
def changes(
    backend: TheBackend,
    cursor: Annotated[str, QueryParameter(description=_CURSOR)] = "",
    limit: Annotated[int, QueryParameter(ge=1, le=LARGEST_PAGE)] = 100,
    fields: TheFields = "",
) -> ChangePage:
    """Gives the stories that were added, changed or removed, in the order of their commits."""
    kept = Fields(fields, Change, always=("id", "removed"))
    page = backend.archive.changes(cursor, limit)
    return ChangePage([*map(kept.of, page.changes)], page.next, page.more)


router = Router("/", route_handlers=[changes])
