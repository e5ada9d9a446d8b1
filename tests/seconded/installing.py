"""Seconded as a user gets it: built, and installed into a clean environment outside the checkout."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCES = [
    "seconded",
    "dashboard",
    "transfer",
    "gateways",
    "accounts",
    "assistant",
    "reviews",
    "recall",
    "knowledge",
    "memory",
    "search",
    "inference",
    "governance",
    "language",
]


def install(project: Path, folder: Path) -> Path:
    """Builds the project's sdist, and a wheel from that. Returns the `bin` of an environment that has the wheel alone,
    with what it declares that it needs, at the locked versions."""
    _uv("build", "--python", sys.executable, "--out-dir", folder / "dist", project)
    [wheel] = (folder / "dist").glob("*.whl")
    _uv("venv", "--python", sys.executable, folder / "venv")
    _uv("pip", "install", "--python", folder / "venv", "--constraints", ROOT / "requirements.txt", wheel)
    return folder / "venv/bin"


def _uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--no-config", "--system-certs", "--quiet", *arguments], check=True)
