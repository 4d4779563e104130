"""The list of commands."""

import typer

from jianbao.cli import run

app = typer.Typer(
    help="Turns Mandarin speech-recognizer output into punctuated, tagged and summarized stories.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(run.run)
