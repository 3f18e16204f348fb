"""`fairdice new`: a game to start from."""

import re
from pathlib import Path

import simulator
from simulator import _files
from simulator._errors import FairdiceError


def write_game(file: str) -> str:
    path = _files.writable(file, [".py"])
    if path.exists():
        raise FairdiceError(f"'{file}' exists already. Choose another name.")
    name = "".join(word.capitalize() for word in re.findall("[A-Za-z0-9]+", path.stem))
    if not name[:1].isalpha() or name in (*simulator.__all__, "Runner", "Careful", "None", "True", "False"):
        name = f"My{name}"
    source = Path(__file__).with_name("starter.txt").read_text(encoding="utf-8").replace("NAME", name)
    saved = _files.save(path, source.encode())
    return saved.warning or f"Wrote {file}, a small race game. Try it with: fairdice run {file}"
