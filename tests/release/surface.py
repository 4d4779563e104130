"""What programs may use, as facts about each name. A release's facts must stay true."""

import inspect
from dataclasses import fields
from enum import Enum
from typing import Annotated, Literal, get_args, get_origin

import httpx
import typer
from prometheus_client.parser import text_string_to_metric_families

import jianbao
from jianbao.cli.app import app
from tests.release.stores import BRIDGE, SNOW, WATCHED, got, serving

# These defaults are tuned with the shipped weights, and change with them.
TUNED = ("stop_threshold", "comma_threshold")
_NEEDS, _TAKES, _ANY_TEXT = "needs ", "takes ", "takes any text"
_VALUES = {int: ["whole numbers"], float: ["whole numbers", "fractions"], type(None): []}


def broken(released, today):
    """Each fact that no longer holds. Anything may be added, except what a caller must give."""
    found = [f"{name} is gone" for name in released if name not in today]
    for name in sorted(released.keys() & today.keys()):
        was, now = set(released[name]), set(today[name])
        lost = {fact for fact in was - now if not fact.startswith(_NEEDS)}
        if _ANY_TEXT in now:
            lost = {fact for fact in lost if not fact.startswith(_TAKES)}
        found += [f"{name} no longer {fact}" for fact in sorted(lost)]
        found += [f"{name} now {fact}" for fact in sorted(now - was) if fact.startswith(_NEEDS)]
    return found


def commands(application=app):
    return dict(_command("jianbao", typer.main.get_command(application)))


def _command(name, command):
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    spellings = {f"argument {n}": p for n, p in enumerate(arguments, 1)}
    spellings |= {
        flag: p for p in command.params if p not in arguments for flag in p.opts + p.secondary_opts
    }
    needed = [s for s, p in spellings.items() if p.required and s not in p.opts[1:]]
    yield name, [_NEEDS + spelling for spelling in needed]
    for spelling, parameter in spellings.items():
        # Typer's own description of a type differs from one version to the next.
        annotation = inspect.signature(command.callback).parameters[parameter.name].annotation
        yield f"{name} {spelling}", list(_parameter(spelling, parameter, annotation))
    for word, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", inner)


def _values(annotation):
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        yield from inner
    elif origin:
        for each in inner[:1] if origin is Annotated else inner:
            yield from _values(each)
    elif issubclass(annotation, Enum):
        yield from (member.value for member in annotation)
    else:
        yield from _VALUES.get(annotation, ["any text"])


def _parameter(spelling, parameter, annotation):
    if getattr(parameter, "is_flag", False):
        yield "switches off" if spelling in parameter.secondary_opts else "switches on"
    else:
        yield from (f"{_TAKES}{value}" for value in _values(annotation))
    if parameter.multiple or parameter.nargs == -1:
        yield "repeats"
    variables = parameter.envvar or []
    yield from (f"reads {v}" for v in ([variables] if isinstance(variables, str) else variables))
    yield from _default(parameter.name, parameter.default)


def _default(name, value):
    if isinstance(value, str | int | float) and name not in TUNED:
        is_number = not isinstance(value, str | bool)
        yield f"defaults to {value:g}" if is_number else f"defaults to {value}"


def python_names():
    found = {}
    for name in jianbao.__all__:
        found |= described(name, getattr(jianbao, name))
    for option in fields(jianbao.Pipeline(engine="classic").options):
        found[f"Pipeline({option.name})"] = ["goes by name", *_default(option.name, option.default)]
    return found


def described(name, thing):
    """A function, or a class with its bases, fields and methods."""
    found = {name: []}
    if inspect.isclass(thing):
        bases = [b for b in thing.__mro__[1:] if _is_public(b)]
        found[name] += [f"is a {base.__name__}" for base in bases]
        for member, value in inspect.getmembers(thing):
            if not member.startswith("_") and not hasattr(Exception, member):
                inner = f"{name}.{member}"
                found |= described(inner, value) if inspect.isfunction(value) else {inner: []}
        if issubclass(thing, Exception) and not inspect.isfunction(thing.__init__):
            return found
    parameters = [p for p in inspect.signature(thing).parameters.values() if p.name != "self"]
    for place, p in enumerate(parameters, 1):
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            continue
        if p.default is p.empty:
            found[name].append(_NEEDS + p.name)
        facts = found[f"{name}({p.name})"] = []
        if p.kind != p.POSITIONAL_ONLY:
            facts.append("goes by name")
        if p.kind != p.KEYWORD_ONLY:
            facts.append(f"goes in place {place}")
        facts += _default(p.name, p.default)
    return found


def _is_public(base):
    is_ours = base.__name__ in jianbao.__all__
    return is_ours or (issubclass(base, Exception) and base.__module__ == "builtins")


def metrics(worker):
    """Of a `worker all` that has finished a story."""
    found = {}
    for family in text_string_to_metric_families(worker.page("metrics")):
        for sample in family.samples:
            if sample.name.startswith("jianbao_"):
                labels = ", ".join(sorted(sample.labels)) or "none"
                found[sample.name] = [f"is a {family.type}", f"has the labels {labels}"]
    return found | {f"/{p}": [f"says {worker.page(p).strip()}"] for p in ("healthz", "readyz")}


def routes(folder):
    """Those that the manual shows, of a `jianbao serve` that has been posted two stories."""
    token, found = "an-invented-token-for-tests", {}
    flags = ["--engine", "classic", "--stories", "given", "--token", token]
    flags += ["--archive", folder / "routes.db", "--watch-list", folder / "watch.txt"]
    (folder / "watch.txt").write_text(WATCHED, "utf-8")
    (folder / "nothing.jsonl").write_text('{"channel": "quiet", "text": ""}')
    with serving(folder, folder / "nothing.jsonl", *flags, token=token) as api:

        def ask(name, path=None, method="GET", **request):
            response = api.request(method, path or name, **request)
            kind = response.headers["Content-Type"].partition(";")[0]
            found[name] = [f"answers {response.status_code} in {kind}"]
            found[name] += [f"answers {bare(path or name, method, **request)} without the token"]
            if kind == "application/json" and response.is_success and name != "/openapi.json":
                found[name] += sorted({f"gives {field}" for field in _fields(response.json(), "$")})
            return response

        def bare(path, method="GET", **request):
            url = api.base_url.join(path)
            return httpx.request(method, url, trust_env=False, **request).status_code

        segments = [
            {"channel": channel, "text": "".join(text), "time": time, "boundary": "story"}
            for channel, text, time in [
                ("one", BRIDGE, "2026-03-02T19:00:00+08:00"),
                ("two", SNOW, "2026-03-03T19:00:00+08:00"),
            ]
        ]
        ask("POST /api/segments", "/api/segments", "POST", json=segments)
        ask("POST /api/segments, one bad", "/api/segments", "POST", json=[{"text": "没有频道"}])
        id = got(api, "/api/stories", channel="one")["stories"][0]["story"]["id"]
        path, edits = f"/api/stories/{id}", {"headline": "通车", "names": {"周明远": "周鸣远"}}
        ask("POST /api/stories/{id}/corrections", f"{path}/corrections", "POST", json=edits)
        ask("/api/stories/{id}", path)
        ask("/api/names/{name}", "/api/names/周明远")
        for path in ("/", "/healthz", "/openapi.json", "/api/alerts", "/api/events", "/api/digest"):
            ask(path)
        ask("/api/stories", params={"search": "大桥"})
        ask("/api/audio", params={"channel": "one", "run": "none", "start": 0, "end": 1})
        for path, formats in [("digest", "markdown html docx"), ("export", "csv xlsx")]:
            for form in formats.split():
                ask(f"/api/{path}?format={form}")
        for name in ("watch", "words"):
            ask(path := f"/api/lists/{name}")
            ask(f"PUT {path}", path, "PUT", json={"version": 0, "text": "林晓梅"})
            ask(f"PUT {path}, second", path, "PUT", json={"version": 0, "text": "陈思雨"})
        found["/?token"] = [f"answers {bare(f'/?token={token}')}"]
        for name, value in [
            ("search", "大桥"),
            ("channel", "two"),
            ("name", "周明远"),
            ("since", "2026-03-03T00:00+08:00"),
            ("until", "2026-03-03T00:00+08:00"),
            ("limit", 1),
            ("cursor", got(api, "/api/stories", limit=1)["next"]),
        ]:
            kept = got(api, "/api/stories", **{name: value})["stories"]
            found[f"/api/stories?{name}"] = [f"keeps {[each['story']['channel'] for each in kept]}"]
        return found


def _fields(value, path):
    """Down to the messages, whose own fields the schemas hold."""
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, f"{path}[]")
    elif isinstance(value, dict) and (path == "$" or "schema" not in value):
        for name, item in value.items():
            yield f"{path}.{name}"
            yield from _fields(item, f"{path}.{name}")
