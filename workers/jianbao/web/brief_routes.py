"""The routes of a brief: its topics, its file, and sending it."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeAlias

from litestar import Request, Response, Router, get, post
from litestar.di import NamedDependency, Provide
from litestar.openapi import ResponseSpec
from litestar.params import FromQuery, QueryParameter, SkipValidation
from msgspec import Meta, Struct

from jianbao.base.errors import InputError
from jianbao.base.escapes import printable
from jianbao.base.times import unix_time
from jianbao.config.topics import Topic, checked_topic
from jianbao.runtime.briefs import current_lists, topics_for, watching
from jianbao.sinks.archive.digest import ITEMS_A_TOPIC, MOST_EVENTS, Digest, Plan
from jianbao.sinks.archive.digest_formats import DIGEST_FORMATS
from jianbao.text.review import Language
from jianbao.web.access import JSON, sent_as
from jianbao.web.download_routes import MEDIA_TYPES, saved_for
from jianbao.web.input_routes import add_to_list
from jianbao.web.parameters import TheBackend, TheFilter, TheZone

ThePlan: TypeAlias = NamedDependency[SkipValidation[Plan]]
Limit: TypeAlias = Annotated[int, QueryParameter(ge=1, le=1_000_000)]
_PICK = re.compile(r"(.*):((?:[0-9]{1,18},)*[0-9]{1,18})?")
_PICK_HELP = "A topic, a colon and its events in order, as 芯片:12,7. With no topics, :12,7."


class Recipients(Struct, forbid_unknown_fields=True):
    """The labels of the notifier's addresses."""

    to: Annotated[list[str], Meta(min_length=1, max_length=100)]


def _picks(given: list[str]) -> dict[str, list[int]]:
    picks = {}
    for text in given:
        if not (found := _PICK.fullmatch(text)):
            raise InputError(f"pick {text[:40]!r} cannot be read. {_PICK_HELP}", "parameter")
        picks[found[1]] = [*map(int, filter(None, (found[2] or "").split(",")))]
    return picks


def _plan(
    request: Request[Any, Any, Any],
    backend: TheBackend,
    wanted: TheFilter,
    all_events: Annotated[bool, QueryParameter(description="Every event, by no topic.")] = False,
    items: Annotated[int, QueryParameter(ge=1, le=MOST_EVENTS)] = ITEMS_A_TOPIC,
    spare: Annotated[int, QueryParameter(ge=0, le=MOST_EVENTS)] = 0,
    pick: Annotated[list[str] | None, QueryParameter(description=_PICK_HELP)] = None,
    title: Annotated[str, QueryParameter(max_length=200)] = "",
) -> Plan:
    lists, picks = current_lists(backend.archive, backend.files), _picks(pick or [])
    topics = [wanted.topic] if wanted.topic else [] if all_events else topics_for(wanted, lists)
    if unknown := picks.keys() - ({topic.name for topic in topics} or {""}):
        raise InputError(f"pick: this digest has no section {min(unknown)[:64]!r}", "no_topic")
    return Plan(
        topics=topics,
        items=items,
        picks=picks,
        spare=spare,
        watching=watching(lists),
        title=printable(title),
        page=backend.page_url or str(request.base_url),
    )


@get(
    "/digest",
    responses={200: ResponseSpec(Digest, False, "The digest: as JSON, or as a file.")},
    sync_to_thread=True,
)
def digest(
    backend: TheBackend,
    wanted: TheFilter,
    time_zone: TheZone,
    plan: ThePlan,
    format: FromQuery[Literal["json", "markdown", "html", "docx"]] = "json",
    language: FromQuery[Language | None] = None,
    limit: Limit = MOST_EVENTS,
) -> Response[bytes]:
    """Gives the brief for a span of time: `items` events on each topic, or else up to `limit`."""
    if language and format == "json":
        raise InputError("JSON has no language; leave it out, or choose a format", "parameter")
    brief = backend.archive.digest(wanted, time_zone, limit, backend.digits, plan)
    span = replace(wanted, since=unix_time(brief.since), until=unix_time(brief.until))
    return Response(
        DIGEST_FORMATS[format](brief, language or "zh"),
        media_type=MEDIA_TYPES[format],
        headers={} if format == "json" else saved_for(span, time_zone, format),
    )


@post("/digest/send", status_code=200, guards=[sent_as(JSON)], sync_to_thread=True)
def send_digest(
    backend: TheBackend,
    wanted: TheFilter,
    time_zone: TheZone,
    plan: ThePlan,
    data: Recipients,
    language: FromQuery[Language] = "zh",
    limit: Limit = MOST_EVENTS,
) -> Recipients:
    """Puts the same brief into the outbox. An address gets one brief once, however often asked."""
    if backend.courier is None:
        raise InputError("there is nobody to send to; serve with --notify or --routes", "absent")
    brief = backend.archive.digest(wanted, time_zone, limit, backend.digits, replace(plan, spare=0))
    backend.courier.send(brief, data.to, language)
    return data


@get("/topics", sync_to_thread=True)
def topics(backend: TheBackend) -> list[Topic]:
    """Lists the topics, of the file and of the page."""
    return [*current_lists(backend.archive, backend.files).topics]


@post("/topics", status_code=200, guards=[sent_as(JSON)], sync_to_thread=True)
def add_topic(backend: TheBackend, data: Topic) -> Topic:
    """Saves a search as a new topic. To change one, save the list `topics`."""
    topic, known = checked_topic(data), current_lists(backend.archive, backend.files).topics
    if topic.name not in known:
        add_to_list(backend, "topics", topic.as_toml())
    elif known.named(topic.name) != topic:
        raise InputError(f"there is a topic {topic.name!r} already; rename this", "topic_taken")
    return topic


router = Router(
    "/",
    route_handlers=[digest, send_digest, topics, add_topic],
    dependencies={"plan": Provide(_plan, sync_to_thread=True)},
)
