"""Runs the rows, and prints each figure as it is measured, as a line of a Markdown table."""

import argparse
import os
import sys
import time

from devtools.bench import archive, audio, live, local, service, soak
from devtools.bench.figures import Bench
from devtools.cluster import STAGES, workplace

_SPEED = [local.start, local.peer, local.release, local.cores, local.tenfold]
_SPEED += [
    service.throughput,
    live.live,
    audio.audio,
    archive.sqlite,
    archive.brief,
    archive.postgres,
]
_LIMITS = [local.day, service.churn, service.flood, soak.soak, live.live_release, live.capacity]
_ROWS = {row.__name__: row for row in (*_SPEED, *_LIMITS)}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("make bench", description="Give these in ARGS.")
    parser.add_argument("--rows", nargs="+", choices=_ROWS, default=[r.__name__ for r in _SPEED])
    parser.add_argument("--engine", default="auto")
    parser.add_argument("--size", type=float, default=1, help="scales all but `live` and `soak`")
    parser.add_argument("--audio", default="../shared/audio", help="a folder of Mandarin WAV files")
    parser.add_argument("--channels", type=int, default=500)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--documents", type=int, default=14_000)
    parser.add_argument(
        "--workers", nargs="+", choices=(*STAGES, "all"), default=["punctuation", *STAGES]
    )
    parser.add_argument("--partitions", type=int, default=4)
    parser.add_argument("--release", default="4000a49", help="the commit to compare with")
    return parser.parse_args()


def main() -> None:
    given, started, missed = vars(_arguments()), time.monotonic(), 0
    with workplace("bench") as (stack, folder):
        rows = [_ROWS[name] for name in given.pop("rows")]
        bench = Bench(stack, folder, **given)
        print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, engine {bench.engine}")
        print("\n| what | measured | target | |\n|---|---|---|---|", flush=True)
        for figure in (figure for row in rows for figure in row(bench)):
            missed += not figure.passes
            verdict = "pass" if figure.passes else "FAIL"
            print(
                f"| {figure.what} | {figure.measured} | {figure.target} | {verdict} |", flush=True
            )
        print("", *bench.notes, sep="\n")
    print(f"{'FAIL' if missed else 'PASS'}, in {(time.monotonic() - started) / 60:.1f} minutes")
    sys.exit(bool(missed))


main()
