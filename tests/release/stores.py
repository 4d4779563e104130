"""What a release keeps in databases and folders, made by its commands, saved and put back."""

import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import httpx
import psycopg

from devtools import broadcast, services
from devtools.stand_in import Reply, StandIn, completion
from tests.release.installation import write_json
from tests.runtime.kafka.site import JIANBAO, PATIENCE, clean_environment, jianbao, until
from tests.sources.audio.conftest import transcription

# All of it is invented.
BRIDGE = [
    "青云大桥今天上午正式通车。",
    "大桥全长三点二公里，总投资八十二亿元。",
    "青川市交通运输局局长周明远表示，两地车程将缩短一半。",
]
SNOW = ["雲嶺縣今晚將有大雪。", "氣象台台長陳思雨提醒市民注意保暖。", "山區中小學明天停課一天。"]
TEA = ["周局长说，茶叶不愁销路。", "云岭县茶叶产量同比增长百分之十二。", "周局长说，茶叶不愁销路。"]
# It is long, since the last words heard are held back.
ON_AIR = (
    "周明远今天察看了沙洲码头。码头下个月投入使用。届时货轮可以直达出海口，运费将随之下降。"
    "工人们正在安装最后两台起重机。港区还建有三座仓库，可以存放粮食和建材。"
    "附近村庄的居民盼了多年，不少人已经报名参加装卸培训。"
    "有关部门表示，将同步开通公交线路，方便群众出行。进港公路的路基已经完工，施工队正在"
)
WRITTEN = {"headline": "青云大桥正式通车", "summary": "青云大桥今天正式通车。"}
WATCHED, WORDS = "周明远, 周局长\n陳思雨\n", "青云大桥 LOC\n周明远 PER\n陈思雨 PER\n云岭县 LOC\n"
SPAN = {"since": "2026-03-02", "until": "2026-03-03", "zone": "Asia/Shanghai"}


@contextmanager
def serving(folder, *arguments, env=None, token=None):
    """`jianbao serve`, as a client of its API. It ends with a kill."""
    port = services.free_port()
    command = [*JIANBAO, "serve", "--port", str(port), *map(str, arguments)]
    server = services.Process(
        command, folder / f"serve-{port}.log", clean_environment() | (env or {})
    )
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    url = f"http://{services.HOST}:{port}"
    server.start()
    try:
        until(lambda: url in server.output() or server.child.poll() is not None)
        assert server.child.poll() is None, server.output()
        with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=PATIENCE) as api:
            yield api
    finally:
        server.kill()


def got(api, path, **query):
    return api.get(path, params=query).raise_for_status().json()


def ran(*arguments):
    done = jianbao(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def rewriting(request):
    """A language model that has words for one story only."""
    return completion(
        json.dumps(WRITTEN) if "通车" in json.dumps(request.json, ensure_ascii=False) else ""
    )


def _segments(channel, stories, hour=None):
    for n, text in enumerate(text for story in stories for text in story):
        segment = {"channel": channel, "text": text, "start": 5 * n, "end": 5 * n + 4}
        segment |= {"time": f"2026-03-02T{hour}:00:{5 * n:02}+08:00"} if hour else {}
        segment |= {"boundary": "story"} if n % 3 == 2 else {}
        yield json.dumps(segment, ensure_ascii=False) + "\n"


def input_flags(inputs):
    lists = ["--watch-list", inputs / "watch.txt", "--word-list", inputs / "words.txt"]
    return ["--engine", "classic", "--stories", "given", *lists]


def freeze_stores(release, scratch):
    inputs = release / "inputs"
    inputs.mkdir()
    timed = [*_segments("city", [BRIDGE, SNOW], 19), *_segments("county", [BRIDGE], 20)]
    for name, text in {
        "timed.jsonl": "".join(timed),
        "untimed.jsonl": "".join(_segments("farm", [TEA])),
        # The same channel and place with other words, which 4000a49 kept under a longer id.
        "overwritten.jsonl": "".join(_segments("farm", [SNOW])),
        "watch.txt": WATCHED,
        "words.txt": WORDS,
    }.items():
        (inputs / name).write_text(text, "utf-8")
    broadcast.speak(["大桥通车"], scratch / "radio.wav", pause=0.5)
    with services.Postgres(scratch, services.free_port()) as postgres:
        places = {"sqlite": str(scratch / "news.db"), "postgresql": postgres.url()}
        for kind, place in places.items():
            (release / kind).mkdir()
            write_json(release / kind / "answers.json", _fill(release, scratch, place))
        with closing(sqlite3.connect(places["sqlite"])) as connection:
            dumps = {"sqlite": "\n".join(connection.iterdump()) + "\n"}
        command = [postgres.programs / "pg_dump", "--inserts", "--no-owner", postgres.url()]
        dumps["postgresql"] = subprocess.check_output(command, encoding="utf-8")
    for kind, dump in dumps.items():
        # Comments, psql's own commands and settings differ with the server's version.
        statements = re.sub(r"(?m)^(--|\\|SET |SELECT pg_catalog|$).*\n", "", dump)
        (release / kind / "dump.sql").write_text(statements, "utf-8")
    _leave_audio_waiting(release, scratch)


def _fill(release, scratch, place):
    """Fills one database with an archive and an outbox. Returns what the release says of them."""
    inputs, stored = release / "inputs", ["--archive", place, *input_flags(release / "inputs")]
    with StandIn(transcription) as recognizer:
        heard = ["--recognizer", f"{recognizer.url}/v1", "--record", release / "recordings"]
        ran("run", scratch / "radio.wav", *stored, *heard)
    for name in ("untimed.jsonl", "overwritten.jsonl"):
        ran("run", inputs / name, *stored)
    statuses = {"/takes": 200, "/refuses": 400, "/is-down": 503}
    with (
        StandIn(lambda request: Reply("", statuses[request.path])) as hooks,
        StandIn(rewriting) as model,
    ):
        flags = [part for path in statuses for part in ("--notify", hooks.url + path)]
        flags += ["--outbox", place, "--fold-seconds", 3600, "--idle-seconds", 3600]
        flags += ["--writer", f"{model.url}/v1", "--writer-model", "a-model"]
        flags += ["--page-url", "http://desk.example/"]

        def is_given_up(words):
            tries = [r for r in hooks.requests if r.path == "/refuses" and words in r.json["text"]]
            return len(tries) >= 3

        with serving(scratch, inputs / "timed.jsonl", *stored, *flags) as api:
            until(lambda: sum(bool(s["written"]) for s in got(api, "/api/stories")["stories"]) == 2)
            _edit(api)
            until(lambda: is_given_up("周明远") and is_given_up("陳思雨"))
            # The repeat is held for an hour, and the story after it stays open.
            repeat = {"text": "".join(BRIDGE), "boundary": "story"}
            posted = [{"channel": "posted", **repeat}, {"channel": "posted", "text": ON_AIR}]
            api.post("/api/segments", json=posted).raise_for_status()
            until(lambda: is_given_up("码头"))
            answers = {
                "stories": got(api, "/api/stories")["stories"],
                "alerts": got(api, "/api/alerts")["alerts"],
                "events": got(api, "/api/events", **SPAN)["events"],
                "digest": got(api, "/api/digest", **SPAN),
                "lists": {name: got(api, f"/api/lists/{name}") for name in ("watch", "words")},
            }
        sent = [request.json for request in hooks.requests if request.path == "/takes"]
    printed = ran("notify", "--failed", "--json", "--outbox", place)
    undelivered = [json.loads(line) for line in printed.splitlines()]
    return answers | {"hooks": hooks.url, "sent": sent, "undelivered": undelivered}


def _edit(api):
    def correct(search, *bodies):
        [found] = got(api, "/api/stories", search=search, channel="city")["stories"]
        for body in bodies:
            api.post(
                f"/api/stories/{found['story']['id']}/corrections", json=body
            ).raise_for_status()

    correct(
        "大桥",
        {"headline": "跨江通道建成"},
        {"headline": "跨江通道今日建成", "names": {"周明远": "周鸣远"}},
    )
    correct(
        "大雪",
        {"headline": "撤回的標題", "summary": "雲嶺縣今晚大雪，山區明天停課。"},
        {"headline": ""},
    )
    for name, version, text in [
        ("watch", 0, WATCHED + "林晓梅\n"),
        ("watch", 1, WATCHED + "青川大学, 青大\n"),
        ("words", 0, WORDS + "沙洲码头 LOC\n"),
    ]:
        api.put(f"/api/lists/{name}", json={"version": version, "text": text}).raise_for_status()


def _leave_audio_waiting(release, scratch):
    """A stream is heard while its recognizer is down."""
    address = f"tcp://{services.HOST}:{services.free_port()}"
    airing = broadcast.ffmpeg("-i", scratch / "radio.wav", "-f", "mpegts", f"{address}?listen")
    with (
        services.Process(airing, scratch / "ffmpeg.log"),
        StandIn(lambda request: Reply("", 503)) as recognizer,
    ):
        flags = ["--recognizer", f"{recognizer.url}/v1", "--backlog", release / "backlog"]
        with serving(scratch, address, "--channel", "radio", "--engine", "classic", *flags):
            until(lambda: len([*(release / "backlog").glob("*/*")]) == 2 and recognizer.requests)


def restore_database(release, place):
    """Puts a release's archive and outbox in an empty database. Returns what it said of them."""
    saved = release / ("postgresql" if "://" in place else "sqlite")
    dump = (saved / "dump.sql").read_text("utf-8")
    if "://" in place:
        with psycopg.connect(place) as connection:
            connection.execute(dump.encode())
    else:
        with closing(sqlite3.connect(place)) as connection:
            connection.executescript(dump)
    return json.loads((saved / "answers.json").read_bytes())


def restore_folder(release, name, folder):
    """A fresh copy, since old recordings are deleted, and waiting audio once it is heard."""
    return shutil.copytree(release / name, folder / name, copy_function=shutil.copyfile)
