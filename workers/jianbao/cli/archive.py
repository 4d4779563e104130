"""`jianbao search`, `digest` and `drop`"""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Literal

import typer

from jianbao.base.errors import InputError
from jianbao.base.times import span_of, zone_named
from jianbao.cli.flags import NumbersFlag, ZoneFlag
from jianbao.cli.reading import EncodingFlag
from jianbao.runtime.sink_settings import ARCHIVE_HELP, DEFAULT_PAGE
from jianbao.sinks.formats.console import print_problem
from jianbao.text.review import REASONS, Language

if TYPE_CHECKING:
    from jianbao.config import UserConfig
    from jianbao.config.topics import Topic
    from jianbao.sinks.archive.archive import Archive

_TIMES = "2026-01-31, 2026-01-31T19:00, or 24h or 7d ago"
ArchiveFlag = Annotated[str, typer.Option(help=ARCHIVE_HELP, envvar="JIANBAO_ARCHIVE")]
SinceFlag = Annotated[str | None, typer.Option(help=f"From this time on: {_TIMES}.")]
UntilFlag = Annotated[str | None, typer.Option(help="Before this time, or through this date.")]
ChannelFlag = Annotated[list[str] | None, typer.Option(help="Only this channel. May be repeated.")]
QUERY_HELP = 'Words that must all be there, OR, -word, (brackets) and "a phrase". Quote it all.'
NameFlag = Annotated[list[str] | None, typer.Option(help="With this name. May be repeated.")]
SpeakerFlag = Annotated[str, typer.Option(help="With this speaker.")]
EventFlag = Annotated[int | None, typer.Option(min=0, max=2**62, help="Of this event.")]
StoryFlag = Annotated[str, typer.Option(help="Only the story with this id.")]
ReviewFlag = Annotated[
    str,
    typer.Option(help=f"What needs a look: any, none, or one reason ({', '.join(REASONS)})."),
]
LanguageFlag = Annotated[
    Language, typer.Option(help="The language of headings and notes.", envvar="JIANBAO_LANGUAGE")
]
AliasesFlag = Annotated[
    Path | None, typer.Option(help="Find its aliases too.", envvar="JIANBAO_WATCH_LIST")
]
TopicsFlag = Annotated[
    Path | None,
    typer.Option(help="Named searches, in TOML.  [default: the page's]", envvar="JIANBAO_TOPICS"),
]
TopicFlag = Annotated[str, typer.Option(help="Only what this topic finds.")]
FileFlag = Annotated[
    Path | None, typer.Option(help="Write to this file. Its suffix sets the form.")
]

_SUFFIXES = {"md": "markdown", "txt": "text", "htm": "html", "jsonl": "json"}
_ALIASES = {"word": "docx", "excel": "xlsx"}
_SHOWN = 20


def _form(output: str | None, as_json: bool, file: Path | None, forms: list[str]) -> str:
    if as_json and output not in (None, "json"):
        raise InputError(f"--json and --output {output} each set the form; give only one")
    suffix = file.suffix[1:].lower() if file else ""
    form = "json" if as_json else output or _SUFFIXES.get(suffix, suffix) or forms[0]
    if (form := _ALIASES.get(form, form)) not in forms:
        raise InputError(
            f"{file}: the suffix names no form; give --output, one of {', '.join(forms)}"
        )
    if form in _ALIASES.values() and not file and sys.stdout.isatty():
        raise InputError(f"a terminal cannot show {form}; add --file NAME.{form}")
    return form


@contextmanager
def _opened(file: Path | None, archive: str) -> Iterator[IO[bytes]]:
    """Standard output, or a file that takes the place of an old one only once it is whole."""
    if file is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target, own = file.resolve(), Path(archive.removeprefix("sqlite:///")).expanduser().resolve()
    if str(target) in (f"{own}{part}" for part in ("", "-wal", "-shm")):
        raise InputError(f"{file} is the archive itself; give --file another name")
    if file.exists() and not file.is_file():
        raise InputError(f"{file} is not a plain file; name one, or leave --file out")
    draft = target.with_name(f"{target.name}.part")
    try:
        with draft.open("wb") as opened:
            yield opened
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}; check the path") from None
    finally:
        draft.unlink(missing_ok=True)


def opened_archive(place: str, watch_list: Path | None, encoding: str | None) -> "Archive":
    from jianbao.base.options import Options
    from jianbao.config.files import open_config
    from jianbao.runtime.sinks import listed_aliases
    from jianbao.sinks.archive.archive import Archive

    lists = open_config(Options(watch_list=watch_list, encoding=encoding))
    return Archive(place, must_exist=True, aliases=listed_aliases(lists))


def desk_lists(
    store: "Archive", watch_list: Path | None, topics: Path | None, encoding: str | None
) -> "UserConfig":
    """The desk's lists, with what was saved on the page. A file of topics stands alone."""
    from jianbao.base.options import Options
    from jianbao.config.files import ConfigFiles
    from jianbao.runtime.briefs import current_lists

    files = ConfigFiles(Options(watch_list=watch_list, topics=topics, encoding=encoding))
    files.require()
    given, lists = files.latest().topics, current_lists(store, files)
    if topics and not given:
        raise InputError(f"{topics} has no topic; see docs/briefs.md for its form")
    return replace(lists, topics=given) if topics else lists


def check_channels(
    store: "Archive", channels: list[str] | None, topics: Iterable["Topic | None"]
) -> None:
    """A misspelled channel would only make the result shorter, so it is said."""
    from jianbao.runtime.briefs import topic_doubts, unknown_channels

    notes = unknown_channels(store, channels or ()).values()
    for note in (*notes, *topic_doubts(store, filter(None, topics))):
        print_problem(note)


def search(
    archive: ArchiveFlag,
    query: Annotated[list[str] | None, typer.Argument(help=QUERY_HELP)] = None,
    since: SinceFlag = None,
    until: UntilFlag = None,
    channel: ChannelFlag = None,
    name: NameFlag = None,
    speaker: SpeakerFlag = "",
    event: EventFlag = None,
    story: StoryFlag = "",
    review: ReviewFlag = "",
    topic: TopicFlag = "",
    topics: TopicsFlag = None,
    limit: Annotated[
        int | None,
        typer.Option(min=0, help=f"The most stories.  [default: {_SHOWN} as text, else all]"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One story a line, as JSON.")] = False,
    output: Annotated[
        Literal["text", "markdown", "json", "csv", "xlsx", "excel"] | None,
        typer.Option(help="The form.  [default: text]"),
    ] = None,
    file: FileFlag = None,
    time_zone: ZoneFlag = None,
    numbers: NumbersFlag = "auto",
    language: LanguageFlag = "zh",
    watch_list: AliasesFlag = None,
    encoding: EncodingFlag = None,
) -> None:
    """Find stories in the archive, newest first."""
    from jianbao.sinks.archive.exports import EXPORTS, Export
    from jianbao.sinks.archive.search import Filter

    # The parser lets unknown options through, so that a search can begin with a minus.
    if unknown := next((word for word in query or () if re.fullmatch("--.*|-[a-z]", word)), None):
        raise InputError(f"there is no option {unknown}; see jianbao search --help")
    form, zone = _form(output, as_json, file, [*EXPORTS]), zone_named(time_zone)
    words, span = " ".join(query or ()), span_of(since, until, zone)
    wanted = Filter(words, channel or (), name or (), speaker, event, *span, story, review)
    is_brief = form == "text" and limit is None and not file
    most = _SHOWN if is_brief else sys.maxsize if limit is None else limit
    store = opened_archive(archive, watch_list, encoding)
    if topic:
        wanted = replace(
            wanted, topic=desk_lists(store, None, topics, encoding).topics.named(topic)
        )
    results = store.search(wanted, most)
    check_channels(store, channel, [wanted.topic])
    with _opened(file, archive) as opened:
        export = Export(wanted, zone, numbers != "spoken", language, is_headed=bool(file))
        EXPORTS[form](results, export, opened)
    if form != "json":
        # One hit tells whether there are any, and one past the limit whether there are more.
        found = len(store.find(wanted, most + 1 if most < sys.maxsize else 1)[0])
        if not 0 < found <= most:
            note = "There are more: raise --limit." if found else "No story matches."
            print(note, file=sys.stderr)


def digest(
    archive: ArchiveFlag,
    since: Annotated[
        str | None, typer.Option(help=f"From: {_TIMES}.  [default: 24 hours before the end]")
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(help="Before this time, or through this date.  [default: the newest story]"),
    ] = None,
    search: Annotated[str, typer.Option(help=QUERY_HELP)] = "",
    channel: ChannelFlag = None,
    name: NameFlag = None,
    speaker: SpeakerFlag = "",
    event: EventFlag = None,
    story: StoryFlag = "",
    review: ReviewFlag = "",
    topic: TopicFlag = "",
    topics: TopicsFlag = None,
    all_events: Annotated[
        bool, typer.Option("--all-events", help="List every event, under no topic.")
    ] = False,
    items: Annotated[int, typer.Option(min=1, max=500, help="The most events on a topic.")] = 6,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="The most events.")] = 500,
    title: Annotated[str, typer.Option(help="The brief's title.")] = "",
    page_url: Annotated[
        str,
        typer.Option(
            help="The page's address, for links, or '' for none.", envvar="JIANBAO_PAGE_URL"
        ),
    ] = DEFAULT_PAGE,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
    output: Annotated[
        Literal["markdown", "text", "html", "docx", "word", "json"] | None,
        typer.Option(help="The form.  [default: markdown]"),
    ] = None,
    file: FileFlag = None,
    time_zone: ZoneFlag = None,
    numbers: NumbersFlag = "auto",
    language: LanguageFlag = "zh",
    watch_list: AliasesFlag = None,
    encoding: EncodingFlag = None,
) -> None:
    """Write the brief for a span of time: by topic, or else every event by its coverage."""
    from jianbao.base.http import page_address
    from jianbao.runtime.briefs import topics_for, watching
    from jianbao.sinks.archive.digest import Plan
    from jianbao.sinks.archive.digest_formats import DIGEST_FORMATS
    from jianbao.sinks.archive.search import Filter

    form, zone = _form(output, as_json, file, [*DIGEST_FORMATS]), zone_named(time_zone)
    span = span_of(since, until, zone)
    wanted = Filter(search, channel or (), name or (), speaker, event, *span, story, review)
    store = opened_archive(archive, watch_list, encoding)
    lists = desk_lists(store, watch_list, topics, encoding)
    wanted = replace(wanted, topic=lists.topics.named(topic) if topic else None)
    plan = Plan(
        topics=[] if all_events else [*lists.topics] if topics else topics_for(wanted, lists),
        items=items,
        watching=watching(lists),
        title=title,
        page=page_url and page_address(page_url),
    )
    brief = store.digest(wanted, zone, limit, numbers != "spoken", plan)
    check_channels(store, channel, [wanted.topic] if wanted.topic else plan.topics)
    with _opened(file, archive) as opened:
        opened.write(DIGEST_FORMATS[form](brief, language))
