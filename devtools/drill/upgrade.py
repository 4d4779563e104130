"""An upgrade from an earlier release under load, one worker at a time, as CHANGELOG.md has it."""

from devtools.drill.faults import terminate
from devtools.drill.scene import Scene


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
