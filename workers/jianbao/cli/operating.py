"""The commands that operate the service."""

import typer

from jianbao.cli import status, topics, worker


def add_commands(app: typer.Typer) -> None:
    app.command()(topics.topics)
    app.command()(worker.worker)
    app.command()(status.status)
