"""Probes, JSON logs, the dashboard, the alert rules and the manifests."""

import asyncio
import json
import math
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from itertools import count
from urllib.error import HTTPError
from urllib.parse import urlencode

import pytest
import typer
import yaml

from devtools import broadcast, services
from devtools.stand_in import Reply, StandIn, completion
from jianbao.cli.app import app
from jianbao.runtime.kafka import health, layout
from jianbao.runtime.kafka.settings import Connection, WorkerSettings
from jianbao.runtime.sink_settings import SinkSettings
from tests.runtime.kafka.site import (
    JIANBAO,
    SPEECH,
    clean_environment,
    newscast,
    skip_or_fail,
    until,
)

DEPLOY = services.ROOT / "deploy"


def probe(worker, path):
    try:
        return 200, worker.page(path)
    except HTTPError as error:
        return error.code, error.read().decode()


def test_an_outage_makes_a_worker_unready_but_not_dead(site, redis):
    worker = site.worker("punctuation", "--engine", "classic", "--log-format", "json")
    worker.says("has partitions")
    until(lambda: probe(worker, "readyz") == (200, "ok\n"))
    redis.kill()
    try:
        site.send(newscast("probed"))
        until(lambda: "punctuation: Redis at" in probe(worker, "readyz")[1])
        assert (probe(worker, "readyz")[0], probe(worker, "healthz")[0]) == (503, 200)
        assert worker.metric("jianbao_ready") == 0
    finally:
        redis.start()
    until(lambda: worker.metric("jianbao_ready") == 1)
    assert worker.stop() == 0
    lines = [json.loads(line) for line in worker.output().splitlines()]
    assert {"time", "level", "logger", "message"} == lines[0].keys()
    assert any(line["level"] == "warning" and "Redis" in line["message"] for line in lines)


def test_a_workers_last_words_are_json_too(site):
    result = site.run("worker", "pos", "--prefix", "absent", "--log-format", "json")
    assert result.returncode == 1
    assert "run `jianbao topics`" in json.loads(result.stderr)["message"]


def test_a_worker_whose_step_never_ends_is_unhealthy():
    async def scenario():
        now, release = [0], threading.Event()
        state = health.Health([layout.POS], lambda: now[0])
        assert (state.liveness_errors(), state.readiness_errors()) == ([], ["pos: starting"])
        with ThreadPoolExecutor(1) as steps:
            steps.submit(release.wait)
            turning = asyncio.create_task(state.heartbeat(steps))
            await asyncio.sleep(0)
            now[0] = health.STUCK_SECONDS + 1
            liveness_errors = state.liveness_errors()
            release.set()
            while state.liveness_errors():
                await asyncio.sleep(0.05)
            turning.cancel()
        return liveness_errors

    assert "no step has ended" in asyncio.run(scenario())[0]


@pytest.fixture
def ports(site):
    """The metrics' ports of every kind of process, each with something to report."""
    (lists := site.folder / "watch.txt").write_text("王明远", "utf-8")
    broadcast.speak(SPEECH[:1], site.folder / "news.wav", pause=2)
    webhook, model = (site.enter_context(StandIn()) for _ in range(2))
    address = f"http://{site.enter_context(broadcast.served(site.folder))}/live.m3u8"
    site.enter_context(broadcast.hls(site.folder / "news.wav", site.folder))
    workers = [
        site.worker("all", "--engine", "classic", "--watch-list", lists),
        site.worker("archive", "--archive", site.folder / "news.db"),
        site.worker(
            "notify",
            "--notify",
            webhook.url,
            "--outbox",
            site.folder / "outbox.db",
            "--fold-seconds",
            1,
        ),
        site.worker(
            "writer",
            "--writer",
            f"{model.url}/v1",
            "--writer-model",
            "a-model",
            "--translate",
            "en",
            "--archive",
            site.folder / "news.db",
        ),
    ]
    # This server gives no transcription, so the audio waits.
    feed = [*JIANBAO, "feed", address, "--recognizer", f"{model.url}/v1"]
    feed += ["--metrics-port", str(port := services.free_port())]
    model.answer = lambda r: completion("no headline") if "chat" in r.path else Reply("", 503)
    site.enter_context(
        services.Process(feed, site.folder / "feed.log", clean_environment() | site.env)
    )
    return [*(worker.port for worker in workers), port]


def test_every_panel_has_data_under_load(site, start, ports):
    rounds = count()
    panels = json.loads((DEPLOY / "grafana" / "jianbao.json").read_bytes())["panels"]
    queries = {target["expr"] for panel in panels for target in panel["targets"]}
    with start(services.prometheus, ports) as prometheus:

        def ask(path, **parameters):
            url = f"http://{prometheus.address}/api/v1/{path}?{urlencode(parameters)}"
            return json.loads(services.get(url))["data"]

        def has_data(query):
            results = ask("query", query=query.replace("$__rate_interval", "1m"))["result"]
            values = [float(result["value"][1]) for result in results]
            return any(math.isfinite(value) and value > 0 for value in values) or (
                values and ("lag" in query or "outbox" in query or "unheard" in query)
            )

        def load_and_look():
            segments = newscast(f"busy-{next(rounds)}")
            site.send([segments[0], *segments])
            site.send_raw(layout.SEGMENTS, [(b"busy", b"unreadable")])
            queries.difference_update([query for query in queries if has_data(query)])
            print("without data:", queries)
            return not queries

        until(load_and_look)
        assert [rule["name"] for rule in ask("rules")["groups"][0]["rules"]]


def test_every_alert_rule_has_a_test_that_passes():
    try:
        promtool = services.program("promtool")
    except services.MissingProgram as error:
        skip_or_fail(error)
    tests = DEPLOY / "alerts.test.yml"
    for check in (["test", "rules", tests], ["check", "config", DEPLOY / "prometheus.yml"]):
        result = subprocess.run([promtool, *check], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    [group] = yaml.safe_load((DEPLOY / "alerts.yml").read_bytes())["groups"]
    cases = [c for t in yaml.safe_load(tests.read_bytes())["tests"] for c in t["alert_rule_test"]]
    firing = {case["alertname"] for case in cases if case.get("exp_alerts")}
    assert firing == {rule["alert"] for rule in group["rules"]}


@pytest.mark.parametrize("stage", layout.STAGES + layout.SINKS, ids=lambda stage: stage.name)
def test_kubernetes_runs_each_stage_confined_and_probed(stage):
    settings, *others = yaml.safe_load((DEPLOY / "kubernetes.yml").read_bytes())["items"]
    deployments = [each for each in others if each["kind"] == "Deployment"]
    groups = (Connection, WorkerSettings, SinkSettings)
    known = {f"JIANBAO_{field.name.upper()}" for group in groups for field in fields(group)}
    assert settings["data"].keys() <= known
    templates = [deployment["spec"]["template"] for deployment in deployments]
    [pod] = [t["spec"] for t in templates if t["metadata"]["labels"]["stage"] == stage.name]
    [worker] = pod["containers"]
    assert worker["ports"][0]["containerPort"] == int(settings["data"]["JIANBAO_METRICS_PORT"])
    assert worker["livenessProbe"]["httpGet"]["path"] == "/healthz"
    assert worker["readinessProbe"]["httpGet"]["path"] == "/readyz"
    assert f"USER {pod['securityContext']['runAsUser']}" in (DEPLOY / "Dockerfile").read_text()


def test_each_container_runs_a_command_with_flags_and_variables_that_it_has():
    commands = typer.main.get_command(app).commands
    compose = yaml.safe_load((services.ROOT / "docker-compose.yml").read_bytes())["services"]
    ours = [service for service in compose.values() if "build" in service]
    items = yaml.safe_load((DEPLOY / "kubernetes.yml").read_bytes())["items"]
    pods = [each["spec"]["template"]["spec"] for each in items if each["kind"] == "Deployment"]
    lines = [s["command"] for s in ours] + [pod["containers"][0]["args"] for pod in pods]
    for name, *arguments in lines:
        flags = {flag for p in commands[name].params for flag in (*p.opts, *p.secondary_opts)}
        assert {each for each in arguments if each.startswith("--")} <= flags
    variables = {p.envvar for command in commands.values() for p in command.params}
    assert {v for s in ours for v in s["environment"] if v.startswith("JIANBAO_")} <= variables
    assert {"archive", "notify", "writer", "page", "feed"} <= compose.keys()
    for reader_of_variables in ("feed", "notify"):
        assert compose[reader_of_variables]["env_file"] == [{"path": ".env", "required": False}]
