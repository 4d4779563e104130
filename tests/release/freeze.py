"""Makes a release's fixtures with the installed code: python -m tests.release.freeze NAME"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from devtools import services
from devtools.stand_in import StandIn
from tests.release import surface
from tests.release.corpus import corpora
from tests.release.installation import (
    READS,
    STATEFUL,
    Installation,
    read_lines,
    saved_outbox,
    write_lines,
)
from tests.release.network import freeze_network
from tests.release.stores import freeze_stores, rewriting, serving
from tests.runtime.kafka.site import JIANBAO, clean_environment, until

EXAMPLES = services.ROOT / "examples"
AIRED_MS = 1_738_321_200_000
NEWS = {"id": "bridge", "title": "青云大桥合龙", "text": "连接青川市和云岭县的青云大桥昨天合龙。"}
INTERNAL = ["asyncapi.json", *(f"{t}.schema.json" for t in ("sentences", "tagged", "named"))]
MISFILED = {"channel": "misfiled", "text": "山区中小学明天停课一天", "boundary": "story"}


def freeze_models(release, scratch):
    files = []
    for name, lines in corpora().items():
        files.append(scratch / f"{name}.jsonl")
        write_lines(files[-1], lines)
    command = [*JIANBAO, "train", *files, "--models", release / "models"]
    subprocess.run(command, env=clean_environment(), check=True)


def freeze_service(release, installation):
    """Stops the stages from last to first, so that each has records that it has not read.

    The two with a checkpoint end when Kafka refuses what they have put in the outbox.
    """
    newscast = read_lines(EXAMPLES / "newscast.jsonl")
    flags = ["--idle-seconds", 3600, "--watch-list", EXAMPLES / "watch-list.txt"]
    flags += ["--draft-seconds", 10]
    workers = {stage: installation.site.worker(stage, *flags) for stage in READS}

    def has_ended(stage):
        return workers[stage].child.poll() is not None

    def speak_until(condition):
        while not condition():
            segment = newscast.pop(0)
            timestamp = AIRED_MS + round(segment["end"] * 1000)
            text = json.dumps(segment, ensure_ascii=False)
            installation.send("segments", segment["channel"], text, timestamp)
            until(lambda: all(installation.has_caught_up(s) or has_ended(s) for s in workers))

    def speak_into(topic):
        end = installation.end(topic)
        speak_until(lambda: installation.end(topic) > end)

    def jam(stage, topic):
        installation.configure(topic, {"max.message.bytes": "1"})
        speak_until(lambda: has_ended(stage))
        del workers[stage]

    write_lines(installation.site.folder / "news.jsonl", [NEWS])
    installation.run("collection", "add", installation.site.folder / "news.jsonl")
    installation.send("segments", "wrong-key", json.dumps(MISFILED, ensure_ascii=False), AIRED_MS)
    speak_into("stories")
    jam("summary", "stories")
    for stage in ("names", "pos"):
        workers.pop(stage).stop()
        speak_into(READS[stage])
    jam("punctuation", "sentences")

    installation.save(release)
    write_lines(release / "unsent.jsonl", newscast)
    assert newscast, "nothing of the newscast is left to finish it with"
    for stage in READS:
        assert not installation.has_caught_up(stage), f"{stage} has nothing left to read"
    for stage in STATEFUL:
        assert saved_outbox(release, stage)
        assert any("channel:" in field for field in installation.checkpoint(stage)), stage


def freeze_sink_topics(release, installation):
    """A list that was saved on the page, and a model's headline with the story that it is for."""
    site = installation.site
    with StandIn(rewriting) as model:
        writer = site.worker("writer", "--writer", f"{model.url}/v1", "--writer-model", "a-model")
        until(lambda: installation.end("written"))
        writer.stop()
    with serving(site.folder, "--archive", site.folder / "lists.db", env=site.env) as api:
        api.put("/api/lists/watch", json={"version": 0, "text": "融雪剂"}).raise_for_status()
    for topic in ("written", "lists"):
        installation.save_topic(release, topic)
    written = json.loads(installation.values("written")[0])
    [story] = [s for s in installation.values("stories") if json.loads(s)["id"] == written["id"]]
    (release / "written-story.json").write_bytes(story + b"\n")


def freeze_surface(release, installation):
    worker = installation.site.worker("all")
    installation.run("feed", EXAMPLES / "newscast.jsonl")
    until(lambda: installation.end("stories") and installation.has_caught_up(*READS))
    parts = {
        "commands": surface.commands(),
        "python": surface.python_names(),
        "metrics": surface.metrics(worker),
        "routes": surface.routes(installation.site.folder),
    }
    blocks = [
        f'"{part}": {{\n'
        + ",\n".join(f" {json.dumps(name)}: {json.dumps(facts)}" for name, facts in names.items())
        + "\n}"
        for part, names in parts.items()
    ]
    (release / "surface.json").write_text("{\n" + ",\n".join(blocks) + "\n}\n")
    freeze_sink_topics(release, installation)


def main(name):
    release = Path(__file__).parent / name
    release.mkdir()
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        with (
            services.kafka(scratch, services.free_port()) as kafka,
            services.redis(scratch, services.free_port()) as redis,
        ):
            for freeze in (freeze_service, freeze_surface):
                with Installation(kafka.address, redis.address, scratch) as installation:
                    freeze(release, installation)
        freeze_stores(release, scratch)
        freeze_models(release, scratch)
        freeze_network(release)
    shutil.copytree(services.ROOT / "schemas", release / "schemas", ignore=lambda *_: INTERNAL)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
