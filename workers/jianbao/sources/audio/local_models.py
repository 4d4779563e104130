"""What the recognizers that run in this process share: a model from the hub, and cores."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from huggingface_hub import snapshot_download

from jianbao.base.errors import ModelError

FIX = "give --recognizer a model's name or folder, or a server's URL"


def fetched(repository: str, needed: Sequence[str], more: Sequence[str] = ()) -> Path:
    """The folder of a model's files. Once it has those that are `needed`, no network is used."""
    patterns = [*needed, *more]
    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(repository, allow_patterns=patterns, local_files_only=True))
        if all((folder / file).exists() for file in needed):
            return folder
    print(f"jianbao: fetching {repository}, once", file=sys.stderr)
    try:
        return Path(snapshot_download(repository, allow_patterns=patterns))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:160]
        raise ModelError(
            f"{repository} could not be fetched from the Hugging Face hub ({cause}); set "
            f"HF_ENDPOINT to a mirror, or {FIX}"
        ) from None
