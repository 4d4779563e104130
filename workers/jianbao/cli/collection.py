"""`jianbao collection`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from jianbao.cli.flags import with_flags
from jianbao.stream.settings import Connection

app = typer.Typer(
    help="Manage the documents that summaries draw on.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
@with_flags
def add(
    files: Annotated[list[Path], typer.Argument(help="News, as for `run --collection`.")],
    connection: Connection,
) -> None:
    """Add news to the workers' collection. Safe to repeat."""
    from jianbao.stream.layout import COLLECTION
    from jianbao.stream.publisher import publish
    from jianbao.transcripts.documents import read_documents

    documents = (document for file in files for document in read_documents(file))
    sent = publish(connection, COLLECTION, documents)
    print(f"sent {sent:,} documents to {connection.named(COLLECTION.name)}", file=sys.stderr)
