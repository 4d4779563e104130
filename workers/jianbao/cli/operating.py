"""The commands that operate the service."""

import typer

from jianbao.cli import dead_letters, replay, status, topics, worker


def add_commands(app: typer.Typer) -> None:
    app.command()(topics.topics)
    app.command()(worker.worker)
    app.command()(status.status)
    app.command()(dead_letters.dead_letters)
    app.command()(replay.replay)
