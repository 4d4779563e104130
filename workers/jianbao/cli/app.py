"""The list of commands."""

from typing import Annotated

import typer

from jianbao.cli import collection, evaluate
from jianbao.cli.archive import digest, search
from jianbao.cli.dead_letters import dead_letters
from jianbao.cli.drop import drop
from jianbao.cli.feed import feed
from jianbao.cli.mcp import mcp
from jianbao.cli.notify import notify
from jianbao.cli.package import package
from jianbao.cli.replay import replay
from jianbao.cli.run import run
from jianbao.cli.serve import serve
from jianbao.cli.status import status
from jianbao.cli.tail import tail
from jianbao.cli.topics import topics
from jianbao.cli.train import train
from jianbao.cli.worker import worker

app = typer.Typer(
    help="Turns Mandarin speech-recognizer output into punctuated, tagged and summarized stories.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"jianbao {version('jianbao')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


for command in (
    run, serve, search, digest, package, drop, notify, mcp,
    feed, tail, topics, worker, status, dead_letters, replay, train,
):  # fmt: skip
    # A search may begin with a minus.
    app.command(context_settings={"ignore_unknown_options": command in (search, package)})(command)
app.add_typer(collection.app, name="collection")
app.add_typer(evaluate.app, name="eval")
