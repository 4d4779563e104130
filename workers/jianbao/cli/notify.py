"""`jianbao notify`"""

import logging
import sys
from typing import Annotated

import typer

from jianbao.base.errors import InputError
from jianbao.base.escapes import one_line
from jianbao.base.times import local_time, zone_named
from jianbao.cli.flags import with_flags
from jianbao.cli.reading import start_logging
from jianbao.runtime.sink_settings import NotifySettings
from jianbao.sinks.formats.console import print_json, write


@with_flags
def notify(
    settings: NotifySettings,
    test: Annotated[bool, typer.Option("--test", help="Send each address a test.")] = False,
    failed: Annotated[bool, typer.Option("--failed", help="List what is undelivered.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="Send what is undelivered.")] = False,
    instead_of: Annotated[
        str | None, typer.Option(help="With --retry: the label whose messages this address gets.")
    ] = None,
    discard: Annotated[bool, typer.Option("--discard", help="Delete what was given up.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="List one a line, as JSON.")] = False,
    encoding: Annotated[
        str | None, typer.Option(help="The routes file's encoding.", envvar="JIANBAO_ENCODING")
    ] = None,
) -> None:
    """Try the addresses that alerts go to, or see to the messages that did not arrive."""
    from jianbao.runtime.notifying import open_outbox

    if test + failed + retry + discard != 1:
        raise InputError("say what to do, with one of --test, --failed, --retry and --discard")
    start_logging(logging.WARNING)
    if test:
        _test(settings, encoding)
    elif retry:
        _retry(settings, encoding, instead_of)
    elif failed:
        _list(settings, as_json)
    else:
        write(f"discarded {open_outbox(settings, must_exist=True).discard():,} messages")


def _test(settings: NotifySettings, encoding: str | None) -> None:
    from concurrent.futures import ThreadPoolExecutor

    from jianbao.runtime.notifying import page_of, routes_of
    from jianbao.sinks.notify.address import Address, Undelivered
    from jianbao.sinks.notify.wording import Wording

    addresses = list(dict.fromkeys(route.address for route in routes_of(settings, encoding)))
    message = Wording(page_of(settings), zone_named(settings.time_zone), settings.language).test()

    def outcome(address: Address) -> str:
        try:
            address.send([message])
        except Undelivered as failure:
            return f"failed: {failure}"
        return "ok"

    with ThreadPoolExecutor(16) as pool:
        outcomes = list(pool.map(outcome, addresses))
    for address, result in zip(addresses, outcomes, strict=True):
        write(f"{address.label}  {result}")
    if set(outcomes) != {"ok"}:
        raise typer.Exit(1)


def _retry(settings: NotifySettings, encoding: str | None, instead_of: str | None) -> None:
    from jianbao.runtime.notifying import open_outbox, page_of, routes_of
    from jianbao.runtime.sinks import PATIENCE_SECONDS
    from jianbao.sinks.notify.notifier import Notifier

    routes, outbox = routes_of(settings, encoding), open_outbox(settings, must_exist=True)
    if instead_of and (len(routes) > 1 or not outbox.move(instead_of, routes[0].address)):
        raise InputError("--instead-of needs one --notify, and a label that --failed lists")
    for route in routes:
        outbox.revive(route.address)
    notifier = Notifier(routes, outbox, page_of(settings))
    notifier.start()
    notifier.finish(PATIENCE_SECONDS)
    others = sorted({each.label for each in outbox.undelivered()})
    write("these addresses have had all their messages")
    if others:
        write(f"messages are left for {', '.join(others)}; give those addresses, or --instead-of")
        raise typer.Exit(1)


def _list(settings: NotifySettings, as_json: bool) -> None:
    from jianbao.runtime.notifying import open_outbox

    undelivered, zone = (
        open_outbox(settings, must_exist=True).undelivered(),
        zone_named(settings.time_zone),
    )
    for each in undelivered:
        queued = local_time(each.queued, zone).isoformat(timespec="seconds")
        if as_json:
            print_json(each._asdict() | {"queued": queued})
        else:
            text = one_line(" ".join(each.notification.text.split("\n")[:2]))
            write(f"{queued}  {each.label}  {each.state}, tried {each.tries}×  {each.cause}")
            write(f"    {text}")
    if not undelivered:
        print("nothing is undelivered", file=sys.stderr)
