"""A program that was written for a release keeps working."""

from typing import Annotated, Literal

import pytest
import typer

import jianbao
from tests.release import surface
from tests.release.installation import read_json


@pytest.fixture
def released(release):
    return read_json(release / "surface.json")


def test_commands_flags_and_variables(release, released):
    # Text for people shows figures in digits. Under `auto`, JSON and subtitles are as spoken.
    changed = [f"jianbao {c} --numbers no longer defaults to spoken" for c in ("run", "tail")]
    broken = surface.broken(released["commands"], surface.commands())
    assert broken == (changed if release.name == "c990355" else [])


def test_python_names_methods_and_arguments(released):
    assert surface.broken(released["python"], surface.python_names()) == []


def test_pipeline_takes_every_option_by_name(released):
    names = [name[9:-1] for name in released["python"] if name.startswith("Pipeline(")]
    options = jianbao.Pipeline(engine="classic", ratio=0.5).options
    given = {name: getattr(options, name, None) for name in names}
    assert jianbao.Pipeline(**given).options == options


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    return surface.routes(tmp_path_factory.mktemp("routes"))


def test_the_routes_that_the_manual_showed(released, routes):
    # c990355's folder also has the page's own routes, which no manual has shown.
    own = ("/api/view", "/api/transcript")
    shown = {path: facts for path, facts in released["routes"].items() if not path.startswith(own)}
    assert surface.broken(shown, routes) == []


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (lambda path, limit=5, more=None, *, other=1: 0, []),
        (lambda path="-", limit=5: 0, []),
        (lambda path: 0, ["f(limit) is gone"]),
        (lambda path, limit=6: 0, ["f(limit) no longer defaults to 5"]),
        (lambda path, *, limit=5: 0, ["f(limit) no longer goes in place 2"]),
        (lambda path, /, limit=5: 0, ["f(path) no longer goes by name"]),
        (lambda path, limit=5, *, more: 0, ["f now needs more"]),
    ],
)
def test_a_function_may_only_gain(today, expected):
    released = surface.described("f", lambda path, limit=5: 0)
    assert surface.broken(released, surface.described("f", today)) == expected


def command_with(kind, *flags, envvar="FORM"):
    application = typer.Typer(add_completion=False)

    @application.command()
    def show(form: Annotated[kind, typer.Option(*flags, envvar=envvar)] = "text"):
        """Only its declaration is read."""

    return surface.commands(application)


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (command_with(Literal["text", "json", "csv"], "--form", "-f"), []),
        (command_with(str, envvar=["SHAPE", "FORM"]), []),
        (command_with(Literal["text"]), ["jianbao --form no longer takes json"]),
        (command_with(str, envvar="SHAPE"), ["jianbao --form no longer reads FORM"]),
        (command_with(str, "--shape"), ["jianbao --form is gone"]),
    ],
)
def test_a_flag_may_only_gain(today, expected):
    assert surface.broken(command_with(Literal["text", "json"]), today) == expected
