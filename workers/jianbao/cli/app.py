"""The list of commands."""

import typer

from jianbao.cli import collection, evaluate, feed, run, status, tail, topics, train, worker

app = typer.Typer(
    help="Turns Mandarin speech-recognizer output into punctuated, tagged and summarized stories.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(run.run)
app.command()(topics.topics)
app.command()(worker.worker)
app.command()(feed.feed)
app.command()(tail.tail)
app.add_typer(collection.app, name="collection")
app.command()(status.status)
app.command()(train.train)
app.add_typer(evaluate.app, name="eval")
