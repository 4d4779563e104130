"""The list of commands."""

import typer

from jianbao.cli import collection, evaluate, feed, operating, run, serve, tail, train

app = typer.Typer(
    help="Turns Mandarin speech-recognizer output into punctuated, tagged and summarized stories.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(run.run)
app.command()(serve.serve)
app.command()(feed.feed)
app.command()(tail.tail)
app.add_typer(collection.app, name="collection")
operating.add_commands(app)
app.command()(train.train)
app.add_typer(evaluate.app, name="eval")
