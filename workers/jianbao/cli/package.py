"""`jianbao package`"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jianbao.base import signals
from jianbao.base.errors import InputError
from jianbao.base.escapes import one_line
from jianbao.base.limits import LINE_CHARACTERS
from jianbao.base.messages import Story
from jianbao.base.times import span_of, zone_named
from jianbao.cli import archive as shared
from jianbao.cli.flags import LineLengthFlag, MediaFlag, ZoneFlag
from jianbao.cli.reading import EncodingFlag
from jianbao.sinks.formats.console import print_problem, write
from jianbao.sources.audio.settings import AudioSettings, require_extra

if TYPE_CHECKING:
    from jianbao.sinks.archive.archive import Archive

_MOST_STORIES = 20_000
_LACKS = {
    "times": "stories with no times, and so no subtitles or clip",
    "clip": "stories with no clip, since neither --media nor --record has their sound",
}


def package(
    archive: shared.ArchiveFlag,
    to: Annotated[Path, typer.Option(help="The folder in which each story gets its own.")],
    query: Annotated[list[str] | None, typer.Argument(help=shared.QUERY_HELP)] = None,
    media: MediaFlag = None,
    record: Annotated[
        Path | None, typer.Option(help="The folder of recorded audio.", envvar="JIANBAO_RECORD")
    ] = None,
    track: Annotated[
        int | None,
        typer.Option(min=1, help="The sound track, from 1.", envvar="JIANBAO_TRACK"),
    ] = None,
    since: shared.SinceFlag = None,
    until: shared.UntilFlag = None,
    channel: shared.ChannelFlag = None,
    name: shared.NameFlag = None,
    speaker: shared.SpeakerFlag = "",
    event: shared.EventFlag = None,
    story: shared.StoryFlag = "",
    review: shared.ReviewFlag = "",
    topic: shared.TopicFlag = "",
    topics: shared.TopicsFlag = None,
    limit: Annotated[
        int | None, typer.Option(min=1, max=_MOST_STORIES, help="Only so many of the newest.")
    ] = None,
    line_length: LineLengthFlag = LINE_CHARACTERS,
    numbers: Annotated[
        Literal["auto", "digits", "spoken"], typer.Option(help="`spoken` keeps figures as said.")
    ] = "auto",
    time_zone: ZoneFlag = None,
    watch_list: shared.AliasesFlag = None,
    encoding: EncodingFlag = None,
) -> None:
    """Make a folder for each story, with its text, its subtitles and its clip."""
    from jianbao.runtime.packages import PackageFolder, Packer
    from jianbao.sinks.archive.search import Filter

    if unknown := next((word for word in query or () if re.fullmatch("--.*|-[a-z]", word)), None):
        raise InputError(f"there is no option {unknown}; see jianbao package --help")
    zone, recordings = zone_named(time_zone), None
    if record:
        require_extra()
        from jianbao.sources.audio.recording import Recordings

        if not record.is_dir():
            raise InputError(f"{record}: there is no such folder; check --record")
        recordings = Recordings(record, AudioSettings.record_days)
    words, span = " ".join(query or ()), span_of(since, until, zone)
    wanted = Filter(words, channel or (), name or (), speaker, event, *span, story, review)
    store, digits = shared.opened_archive(archive, watch_list, encoding), numbers != "spoken"
    if topic:
        lists = shared.desk_lists(store, None, topics, encoding)
        wanted = replace(wanted, topic=lists.topics.named(topic))
    shared.check_channels(store, channel, [wanted.topic])
    if not limit and len(store.find(wanted, _MOST_STORIES + 1)[0]) > _MOST_STORIES:
        raise InputError(f"over {_MOST_STORIES:,} stories match; add --since, --channel or --limit")
    found = [entry.corrected(digits) for entry, _ in store.search(wanted, limit or _MOST_STORIES)]
    chosen = _with_media(found[::-1], media or [], store)
    if not chosen:
        return print_problem("no story matches")
    signals.stop_on_signals()
    packer = Packer(
        zone=zone, digits=digits, line_length=line_length, recordings=recordings, track=track
    )
    lacks, has_failed = Counter[str](), False
    try:
        folder = PackageFolder(to, store, packer)
        for each, file in chosen:
            try:
                made = folder.put(each, file)
            except InputError as error:
                print_problem(f"{packer.name(each)} was not made: {error}")
                has_failed = True
                continue
            write(one_line(str(to / made.name)))
            if each.start is None or each.end is None:
                lacks["times"] += 1
            elif not any(made.glob("clip.*")):
                lacks["clip"] += 1
    except OSError as error:
        raise InputError(f"{error.filename or to}: {error.strerror}; check the path") from None
    for lack, stories in lacks.items():
        print_problem(f"{_LACKS[lack]}: {stories:,}")
    for orphan in folder.orphans:
        print_problem(f"{to / orphan.name} is left as it was, since the archive has no such story")
    raise typer.Exit(2 * has_failed)


def _with_media(
    stories: Sequence[Story], media: Sequence[Path], store: "Archive"
) -> list[tuple[Story, Path | None]]:
    """With media, only their stories. One file is also trusted to be that of a lone input."""
    from jianbao.runtime.media_files import MediaFiles, is_one_recording

    files = MediaFiles(media)
    if not media or not stories:
        return [(story, None) for story in stories]
    inputs = {(story.channel, story.run): story for story in stories}
    found = {key: files.file_of(story, store) for key, story in inputs.items()}
    if own := [(s, found[s.channel, s.run]) for s in stories if found[s.channel, s.run]]:
        if others := len(stories) - len(own):
            print_problem(f"stories that are not in --media, and were left out: {others:,}")
        return own
    if len(media) == 1 and media[0].is_file() and is_one_recording(stories):
        print_problem(f"{media[0]} is taken to be the recording of {stories[0].channel!r}")
        return [(story, media[0]) for story in stories]
    raise InputError(
        "it is not clear which stories are in --media; give one file, and choose its stories "
        "with --channel, --since and --until"
    )
