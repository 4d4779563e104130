"""The routes that join and split stories, list the removed ones, and add to the word list."""

from typing import Annotated, TypeAlias

from litestar import Router, get, post
from litestar.params import FromPath
from msgspec import Meta, Struct, field

from jianbao.base.errors import InputError
from jianbao.text.retyping import is_listable
from jianbao.web.access import JSON, sent_as
from jianbao.web.input_routes import ListState, add_to_list
from jianbao.web.parameters import TheBackend, ThePaging, TheZone
from jianbao.web.story_routes import Result, StoryPage, required, result_of

Number: TypeAlias = Annotated[int, Meta(ge=0, le=2**30)]


class Joining(Struct, forbid_unknown_fields=True):
    """The id of the story just before or after this one, and this one's `version` as last seen."""

    other: str = field(name="with")
    version: Number | None = None


class Splitting(Struct, forbid_unknown_fields=True):
    """The index of the `sentence` that is to begin a story, and the `version` as last seen."""

    sentence: Number
    version: Number | None = None


class Misspelling(Struct, forbid_unknown_fields=True):
    wrong: str
    right: str


@post("/stories/{id:str}/join", status_code=200, guards=[sent_as(JSON)], sync_to_thread=True)
def join(backend: TheBackend, id: FromPath[str], data: Joining, time_zone: TheZone) -> Result:
    """Joins two stories. The later one's id then leads to the earlier, which is given."""
    return result_of(required(backend.archive.join(id, data.other, data.version)), time_zone)


@post("/stories/{id:str}/split", status_code=200, guards=[sent_as(JSON)], sync_to_thread=True)
def split(backend: TheBackend, id: FromPath[str], data: Splitting, time_zone: TheZone) -> StoryPage:
    """Splits a story, and gives both parts. The first keeps the id."""
    halves = backend.archive.split(id, data.sentence, data.version) or [required(None)]
    return StoryPage([result_of(entry, time_zone) for entry in halves], None)


@get("/removed", sync_to_thread=True)
def removed(backend: TheBackend, paging: ThePaging, time_zone: TheZone) -> StoryPage:
    """Lists the stories that editors have removed, newest first."""
    entries = backend.archive.removed(paging.limit + 1, paging.offset)
    results = [result_of(entry, time_zone) for entry in entries[: paging.limit]]
    return StoryPage(results, paging.next_offset(paging.offset + len(entries)))


@post("/misspellings", status_code=200, guards=[sent_as(JSON)], sync_to_thread=True)
def add_misspelling(backend: TheBackend, data: Misspelling) -> ListState:
    """Adds a `wrong -> right` line to the word list, unless it is there."""
    if not is_listable(data.wrong, data.right):
        raise InputError("give two different spellings, each of 1 to 12 letters and with no marks")
    wrong, right = (text if text.isalnum() else f'"{text}"' for text in (data.wrong, data.right))
    return add_to_list(backend, "words", f"{wrong} -> {right}")


router = Router("/", route_handlers=[join, split, removed, add_misspelling])
