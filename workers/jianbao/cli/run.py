"""`jianbao run`: the whole job in one process."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from jianbao.cli.display import print_json, print_story
from jianbao.cli.flags import with_flags
from jianbao.cli.progress import Progress
from jianbao.errors import InputError
from jianbao.messages import Story
from jianbao.options import Options


@with_flags
def run(
    files: Annotated[list[Path], typer.Argument(help="Transcripts, or - for standard input.")],
    options: Options,
    json: Annotated[bool, typer.Option("--json", help="One story a line, as JSON.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Print each transcript too.")] = False,
    collection: Annotated[
        list[Path] | None, typer.Option(help="News to start the collection with. May be repeated.")
    ] = None,
) -> None:
    """Turn transcripts into stories, with no services."""
    from jianbao.stages.pipeline import Pipeline
    from jianbao.transcripts import read_transcript
    from jianbao.transcripts.documents import read_documents

    pipeline, progress, errors = Pipeline(**asdict(options)), Progress(), 0

    def report(error: InputError) -> None:
        nonlocal errors
        errors += 1
        progress.clear()
        print(f"jianbao: {error}", file=sys.stderr)

    def show(stories: list[Story]) -> None:
        for story in stories:
            progress.clear()
            print_json(story) if json else print_story(story, full)

    for path in collection or ():
        pipeline.add_documents(progress.count(read_documents(path), f"{path.name}: documents"))
    for path in files:
        try:
            segments = read_transcript(path, on_error=report)
            for segment in progress.count(segments, f"{path.name}: segments"):
                try:
                    show(pipeline.feed(segment))
                except InputError as error:
                    report(InputError(f"{path}: channel {segment.channel!r}: {error}"))
        except InputError as error:
            report(error)
    show(pipeline.flush())
    if errors:
        raise typer.Exit(2)
