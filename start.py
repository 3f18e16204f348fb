"""Runs a command in the project's own environment, which it sets up first if need be.

python start.py fairdice run kurnik
python start.py pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def install(extras: str) -> None:
    """Installs the locked versions, unless that is done already."""
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.lock")))
    stamp = ENVIRONMENT / f"installed{extras}-{wanted.hexdigest()[:12]}"
    if not stamp.exists():
        print("Setting up .venv. This takes a minute or two, once.", file=sys.stderr)
        venv.create(ENVIRONMENT, with_pip=True)
        pip = [os.fspath(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        if subprocess.call([*pip, "--constraint", "requirements.lock", "--editable", f".{extras}"], cwd=ROOT):
            sys.exit("The setup failed; pip's message is above.")
        stamp.touch()


def main(command: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("fairdice needs Python 3.11 or later.")
    if not command:
        sys.exit(__doc__)
    install("" if command[0] == "fairdice" else "[dev]")
    try:
        return subprocess.call([os.fspath(PROGRAMS / command[0]), *command[1:]])
    except FileNotFoundError:
        sys.exit(f"There is no command '{command[0]}' in .venv. Try fairdice, pytest or python.")
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
