"""Opens the notifier that the settings name."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING

from platformdirs import user_state_path

from jianbao.base import http
from jianbao.base.digests import digest_of
from jianbao.base.errors import InputError, Outage
from jianbao.base.meter import Meter, unmetered
from jianbao.base.options import Options
from jianbao.base.times import zone_named
from jianbao.config.files import open_config
from jianbao.ml.events.scorer import open_event_scorer
from jianbao.runtime.sink_settings import DEFAULT_PAGE, NotifySettings, SinkSettings
from jianbao.sinks.notify import english
from jianbao.sinks.notify.notifier import Notifier
from jianbao.sinks.notify.outbox import Outbox
from jianbao.sinks.notify.routes import Route, read_routes
from jianbao.sinks.notify.urls import open_address
from jianbao.sinks.notify.wording import Brief

if TYPE_CHECKING:
    from jianbao.sinks.archive.archive import Archive

_DIGEST_EVENTS = 50


def routes_of(settings: NotifySettings, encoding: str | None = None) -> list[Route]:
    zone, opened = zone_named(settings.time_zone), cache(open_address)
    routes = [Route(opened(url), zone, language=settings.language) for url in settings.notify or ()]
    if settings.routes:
        routes += read_routes(settings.routes, encoding, zone, opened, settings.language)
    if not routes:
        raise InputError("there is nobody to notify; give --notify or --routes")
    return routes


def page_of(settings: NotifySettings) -> str:
    return http.page_address(settings.page_url or DEFAULT_PAGE)


def open_outbox(settings: NotifySettings, must_exist: bool = False) -> Outbox:
    """Checks the outbox at once. Only an outage is left for later."""
    try:
        place = settings.outbox or user_state_path("jianbao", ensure_exists=True) / "outbox.db"
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}; name a file with --outbox") from None
    outbox = Outbox(str(place), settings.fold_seconds, must_exist and bool(settings.outbox))
    with suppress(Outage):
        outbox.database.migrate()
    return outbox


def _brief(
    archive: "Archive",
    options: Options,
    page: Callable[[], str],
    route: Route,
    since: float,
    until: float,
) -> Brief:
    from jianbao.runtime.briefs import current_lists, watching
    from jianbao.runtime.courier import brief_of
    from jianbao.sinks.archive.digest import Plan
    from jianbao.sinks.archive.search import Filter

    wanted = Filter(channels=route.channels, since=since, until=until)
    series = digest_of(route.address.key, sorted(route.names), route.channels, str(route.digest))
    lists = current_lists(archive, open_config(options))
    topics = [topic for topic in lists.topics if route.has_name(topic.name)]
    plan = Plan(topics=topics, watching=watching(lists, options.models), page=page())
    digest = archive.next_digest(series, wanted, route.zone, _DIGEST_EVENTS, plan)
    digest.watched = [each for each in digest.watched if route.has_name(each.name)]
    return brief_of(digest, route.language)


def _translation(settings: SinkSettings, options: Options, meter: Meter) -> english.Translate:
    from jianbao.runtime.writing import open_translator

    translator = open_translator(settings, open_config(options).reloaded, meter, english.SECONDS)
    return lambda text: (translator.translate({"text": text}, "an alert", 1) or {}).get("text")


def open_notifier(
    settings: NotifySettings,
    archive: "Archive | None",
    options: Options | None = None,
    meter: Meter = unmetered,
) -> Notifier:
    options = options or Options()
    routes = routes_of(settings, options.encoding)
    if not archive and any(route.digest is not None for route in routes):
        raise InputError(f"{settings.routes}: a digest is made from the archive; give --archive")
    make_brief = partial(_brief, archive, options, lambda: notifier.page) if archive else None
    outbox, scorer = open_outbox(settings), open_event_scorer(options.models)
    notifier: Notifier = Notifier(routes, outbox, page_of(settings), make_brief, meter, scorer)
    if any(route.stories for route in routes):
        if not archive:
            raise InputError(f"{settings.routes}: stories come from the archive; give --archive")
        notifier.follow(archive.changes)
    if isinstance(settings, SinkSettings) and settings.translate != "off":
        notifier.translate_with(_translation(settings, options, meter))
    notifier.start()
    return notifier
