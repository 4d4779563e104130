"""`jianbao run`: the whole job in one process."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from jianbao.base import signals
from jianbao.base.errors import InputError, JianbaoError
from jianbao.base.limits import LINE_CHARACTERS
from jianbao.base.messages import Alert, Story, Translation, Written
from jianbao.base.options import Options
from jianbao.base.settings import IDLE_SECONDS, check_idle_seconds
from jianbao.cli.flags import FullFlag, JsonFlag, LineLengthFlag, NumbersFlag, with_flags
from jianbao.cli.progress import Progress
from jianbao.cli.reading import (
    AiredFlag,
    ChannelFlag,
    ErrorReporter,
    FormatFlag,
    files_argument,
    start_logging,
)
from jianbao.runtime.kafka.settings import MetricsSettings
from jianbao.runtime.sink_settings import SinkSettings
from jianbao.sinks.formats import open_output
from jianbao.sources.audio.settings import AudioSettings


@with_flags
def run(
    context: typer.Context,
    files: Annotated[list[str], files_argument()],
    options: Options,
    sinks: SinkSettings,
    exporter: MetricsSettings,
    audio: AudioSettings,
    json: JsonFlag = False,
    output: Annotated[
        Literal["text", "markdown", "srt", "vtt"],
        typer.Option(help="A digest, as text or Markdown, or subtitles."),
    ] = "text",
    line_length: LineLengthFlag = LINE_CHARACTERS,
    numbers: NumbersFlag = "auto",
    full: FullFlag = False,
    format: FormatFlag = "auto",
    channel: ChannelFlag = None,
    aired: AiredFlag = None,
    collection: Annotated[
        list[Path] | None,
        typer.Option(help="News to start with: text, JSON Lines or a folder. May be repeated."),
    ] = None,
    idle_seconds: Annotated[
        float,
        typer.Option(
            help="On a pipe, the silence that closes a story.", envvar="JIANBAO_IDLE_SECONDS"
        ),
    ] = IDLE_SECONDS,
) -> None:
    """Turn broadcasts or their transcripts into stories, with no services."""
    from jianbao.runtime.inputs import Inputs
    from jianbao.runtime.local import LocalRunner
    from jianbao.runtime.prediction import Predictor, spare_threads
    from jianbao.runtime.sinks import LocalSinks
    from jianbao.sources.transcripts.documents import read_documents

    check_idle_seconds(idle_seconds)
    if [*map(Path, files), *(collection or ())].count(Path("-")) > 1:
        raise InputError("standard input can be read only once; save one of the two in a file")
    start_logging(logging.WARNING)
    signals.stop_on_signals()
    progress, kinds = Progress(), (Story, Alert, Written, Translation)
    printed = open_output(output, json, numbers, full, *kinds, line_length=line_length)
    if sinks.translate != "off" and not sinks.archive:
        from jianbao.runtime.temporary_archive import temporary_archive

        sinks = replace(sinks, archive=context.with_resource(temporary_archive()))
    errors, slow = ErrorReporter(progress.clear), LocalSinks(sinks, options, printed)
    inputs = Inputs(
        files, options, audio, exporter, errors.report, channel, format, aired, sinks.time_zone
    )
    runner = LocalRunner(options, [progress, printed, *slow.all], idle_seconds)
    pipeline = runner.pipeline
    for path in collection or ():
        documents = read_documents(path, encoding=options.encoding)
        pipeline.add_documents(progress.count(documents, f"{path.name}: documents"))
    try:
        with inputs:
            sources = inputs.sources(errors.reported)
            if inputs.are_many_transcripts and (threads := spare_threads(options)):
                sources = inputs.enter_context(Predictor(pipeline, threads)).ahead(sources)
            for source in sources:
                if not source.is_live:
                    source.segments = progress.follow(source)
                runner.read(source, errors.report)
        runner.finish()
    except (KeyboardInterrupt, JianbaoError, OSError) as error:
        try:
            # Input that was refused gives no half of an output.
            if not isinstance(error, InputError):
                runner.finish()
        finally:
            slow.finish(is_hurried=True)
        raise
    try:
        slow.finish()
    except KeyboardInterrupt:
        slow.finish(is_hurried=True)
        raise
    slow.check_topics()
    errors.exit()
