"""Keep `.venv` in step with the lock file, then run a module in it.

This runs before anything is installed, on whatever Python there is, so it uses old syntax and no packages.
"""

import hashlib
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def create() -> None:
    if not all(importlib.util.find_spec(name) for name in ("venv", "ensurepip")):
        sys.exit("This Python cannot make a virtual environment; on Debian or Ubuntu, install python3-venv.")
    if subprocess.call([sys.executable, "-m", "venv", "--clear", str(VENV)]):
        sys.exit("The virtual environment .venv could not be made, for the reason above.")


def pip_install(*arguments: str) -> None:
    command = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    if subprocess.call([*command, *arguments], stdout=sys.stderr):
        sys.exit("The packages could not be installed, for the reason above; run this again when it is fixed.")


def install(lock_name: str) -> None:
    if not PYTHON.exists() or not any(PYTHON.parent.glob("pip*")):
        create()
    lock = ROOT / "requirements" / (lock_name + ".txt")
    # The folder counts too: a virtual environment that was moved still points at the old one.
    wanted = hashlib.sha256(lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = VENV / ("installed-" + lock_name)
    if not stamp.exists() or stamp.read_text() != wanted:
        print("Installing into .venv. The first time takes a minute or so.", file=sys.stderr, flush=True)
        pip_install("--requirement", str(lock))
        pip_install("--editable", str(ROOT))
        stamp.write_text(wanted)


def run(lock_name: str, *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Labelkeep needs Python 3.11 or later, and this is " + sys.version.split()[0] + ".")
    install(lock_name)
    command = [str(PYTHON), "-m", *arguments]
    if os.name == "nt":  # Windows has no true exec.
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)
