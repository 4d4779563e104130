"""`jianbao mcp`"""

from importlib.util import find_spec
from typing import Annotated

import typer

from jianbao.base.errors import InputError
from jianbao.base.options import Options
from jianbao.cli.archive import AliasesFlag, ArchiveFlag, TopicsFlag
from jianbao.cli.flags import ZoneFlag
from jianbao.cli.reading import EncodingFlag
from jianbao.runtime.sink_settings import DEFAULT_PAGE


def mcp(
    archive: ArchiveFlag,
    topics: TopicsFlag = None,
    watch_list: AliasesFlag = None,
    time_zone: ZoneFlag = None,
    page_url: Annotated[
        str, typer.Option(help="The page's address, for links.", envvar="JIANBAO_PAGE_URL")
    ] = DEFAULT_PAGE,
    encoding: EncodingFlag = None,
) -> None:
    """Serve the archive to an assistant, read-only, by MCP on standard input and output."""
    if not find_spec("mcp"):
        raise InputError("this needs an extra; in a clone, run: pip install '.[mcp]'")
    from jianbao.base.http import page_address
    from jianbao.runtime.assistant import assistant_server
    from jianbao.runtime.reading import ReadOnlyArchive

    lists = Options(watch_list=watch_list, topics=topics, encoding=encoding)
    assistant_server(ReadOnlyArchive(archive, time_zone, lists), page_address(page_url)).run()
