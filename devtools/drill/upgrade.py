"""An upgrade from an earlier release under load, one worker at a time, as CHANGELOG.md has it."""

import subprocess
import sys
from pathlib import Path

from devtools.cluster import Failure
from devtools.drill.faults import terminate
from devtools.drill.scene import Scene
from devtools.services import ROOT


def install_release(commit: str, folder: Path) -> Path:
    """The folder of that commit's package. It runs on today's libraries."""
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", str(folder)]
    done = subprocess.run([*pip, f"git+{ROOT.as_uri()}@{commit}"], capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"{commit} could not be installed:\n{done.stderr[-2000:]}")
    return folder


def upgrade(scene: Scene) -> None:
    """The stages go in any order, so that old and new read each other's records and checkpoints."""
    scene.cluster.upgrade()
    scene.cluster.run("topics")
    archive, *others = scene.sinks.workers
    terminate(scene, [archive])
    for worker in [*scene.random.sample(scene.workers, len(scene.workers)), *others]:
        terminate(scene, [worker])
        scene.flow()
        worker.start()
        scene.wait(worker.is_ready, "an upgraded worker")
        scene.flow()
    archive.start()
    scene.recover("workers upgraded")
