"""The files of a folder that a user named."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from jianbao.base.errors import InputError


def _in_number_order(path: Path) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), str(path))


def files_under(folder: Path) -> list[Path]:
    """Its files at any depth, less the hidden ones, in the order of their paths: 2 before 10."""
    return [
        file
        for file in sorted(sorted(folder.rglob("*")), key=_in_number_order)
        if not any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.is_file()
    ]


def with_folders_listed(names: Iterable[str]) -> list[str]:
    """The names, with each folder's files in its place."""
    listed: list[str] = []
    for name in names:
        if name == "-" or not os.path.isdir(name):  # noqa: PTH112 (Path reads "" as ".")
            listed.append(name)
        elif files := files_under(Path(name)):
            listed += map(str, files)
        else:
            raise InputError(f"{name}: the folder has no file that can be read; check the path")
    return listed
