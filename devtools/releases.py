"""An earlier release's package, to upgrade from or to measure against."""

import subprocess
import sys
from pathlib import Path

from devtools.services import ROOT


def installed_release(commit: str) -> Path:
    """The folder for PYTHONPATH that has this commit's package. It runs on today's libraries."""
    folder = ROOT / "build" / f"release-{commit}"
    if not folder.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
        if subprocess.run([*pip, folder, f"git+{ROOT.as_uri()}@{commit}"]).returncode:
            sys.exit(f"FAIL: {commit} could not be installed")
    return folder
