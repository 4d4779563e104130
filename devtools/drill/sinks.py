"""The three sinks under the drill, with PostgreSQL, a webhook and a stand-in for a model."""

import json
import sys
from collections import Counter
from typing import Any

import msgspec
from msgspec.structs import replace

from devtools import services
from devtools.cluster import Cluster, Failure, until
from devtools.stand_in import Reply, Request, StandIn, completion
from jianbao.base.messages import Story
from jianbao.sinks.archive.archive import Archive
from jianbao.sinks.archive.search import Filter

# Phrases that devtools/speech.py often says.
WATCHED = "数据显示\n与此同时\n"
_WRITTEN_FOR = "channel-1"


def _first_words(request: Request) -> Reply:
    said = json.loads(request.json["messages"][1]["content"])["transcript"]
    return completion(json.dumps({"headline": said.split("，")[0][:30], "summary": said[:100]}))


def _is_same(kept: Story, sent: dict[str, Any]) -> bool:
    """An earlier release sent no `alerts`. The archive's migration adds them."""
    story = msgspec.json.decode(json.dumps(sent), type=Story)
    return kept == (story if "alerts" in sent else replace(story, alerts=kept.alerts))


class Sinks:
    def __init__(self, cluster: Cluster, engine: str) -> None:
        self._cluster = cluster
        self.postgres = cluster.enter_context(
            services.Postgres(cluster.servers.folder, services.free_port())
        )
        self.webhook = cluster.enter_context(StandIn())
        model, place = cluster.enter_context(StandIn(_first_words)), self.postgres.url()
        flags = {
            "archive": ["--archive", place],
            "notify": ["--notify", self.webhook.url, "--outbox", place, "--fold-seconds=5"],
            "writer": [f"--writer={model.url}/v1", "--writer-model=m", f"--engine={engine}"],
        }
        flags["writer"] += ["--writer-channel", _WRITTEN_FOR]
        self.workers = [cluster.add_worker(name, own) for name, own in flags.items()]

    def _messages(self, topic: str) -> list[Any]:
        return [json.loads(record.value) for record in self._cluster.records(topic)]

    def check(self) -> dict[str, str]:
        """Waits for each sink to hold all that the topics do. Gives the counts."""
        stories: dict[str, Any] = {}
        for story in sorted(self._messages("stories"), key=lambda s: s["revision"]):
            for withdrawn in story.get("replaces", ()):
                stories.pop(withdrawn, None)
            stories[story["id"]] = story
        alerts = {alert["id"] for alert in self._messages("alerts")}
        asked = {
            id for id, s in stories.items() if (s["channel"], s["kind"]) == (_WRITTEN_FOR, "story")
        }
        if not (alerts and asked):
            raise Failure("the notifier or the writer had nothing to do; give more channels")

        def is_answered() -> bool:
            written, log = {w["id"] for w in self._messages("written")}, self.workers[-1].output()
            return all(id in written or f"story {id} keeps its extract, as" in log for id in asked)

        until(is_answered, "the writer to answer for every story")
        written, archive = (
            {w["id"] for w in self._messages("written")},
            Archive(self.postgres.url()),
        )

        def is_archived() -> bool:
            entries = [entry for entry, _ in archive.search(Filter(), sys.maxsize)]
            kept = {entry.story.id: entry.story for entry in entries}
            by_model = {e.story.id for e in entries if e.written}
            return (
                len(entries) == len(stories)
                and all(id in kept and _is_same(kept[id], stories[id]) for id in stories)
                and bool(by_model)
                and by_model <= written
            )

        until(is_archived, "the archive to equal the story topic")
        archive.database.close()
        until(lambda: alerts <= self._delivered(), "every alert to arrive")
        posts = Counter(request.headers["webhook-id"] for request in self.webhook.requests)
        return {
            "archive": f"{len(stories):,} stories, equal to the topic",
            "alerts": f"{len(alerts):,}, all delivered, in {len(posts):,} messages",
            "written": f"{len(written):,} of {len(asked):,} stories; the guard stopped the rest",
        }

    def _delivered(self) -> set[str]:
        posts = (request.json for request in self.webhook.requests)
        return {alert["id"] for post in posts for alert in post["alerts"]}
