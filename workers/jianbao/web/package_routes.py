"""The route that gives a story's package."""

import tempfile
import threading
import zipfile
from pathlib import Path
from typing import Annotated

from litestar import Router, get
from litestar.params import FromPath, QueryParameter
from litestar.response import Stream

from jianbao.base.errors import Outage
from jianbao.base.limits import LINE_CHARACTERS
from jianbao.runtime.packages import Packer
from jianbao.web.download_routes import chunks_of, saved_as
from jianbao.web.parameters import TheBackend, TheZone
from jianbao.web.story_routes import required

# Encoding takes every core, and the server has speech to keep up with.
_CUTTING = threading.Semaphore(2)


@get("/stories/{id:str}/package", media_type="application/zip", sync_to_thread=True)
def package(
    backend: TheBackend,
    id: FromPath[str],
    time_zone: TheZone,
    line_length: Annotated[int, QueryParameter(ge=8, le=80)] = LINE_CHARACTERS,
) -> Stream:
    """Gives a ZIP of a story's text, its subtitles timed from zero, and any clip."""
    story = required(backend.archive.entry(id)).corrected(backend.digits)
    packer = Packer(
        zone=time_zone,
        digits=backend.digits,
        line_length=line_length,
        recordings=backend.recordings,
        track=backend.track,
    )
    name, media = packer.name(story), backend.media.file_of(story, backend.archive)
    if not _CUTTING.acquire(timeout=10):
        raise Outage("other packages are being made; ask again")
    try:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(file, "w") as zipped:
            packer.write(story, media, Path(folder))
            for path in sorted(Path(folder).iterdir()):
                zipped.write(path, f"{name}/{path.name}")
    finally:
        _CUTTING.release()
    return Stream(chunks_of(file), headers=saved_as([name], "zip"))


router = Router("/", route_handlers=[package])
