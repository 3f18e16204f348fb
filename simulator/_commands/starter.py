"""`fairdice new`: a game to start from."""

import json
import re
from pathlib import Path

import simulator
from simulator import _files
from simulator._errors import FairdiceError, unknown
from simulator._present import words

_HERE = Path(__file__).parent
_ABOUT = {
    "race": "a small race game",
    "town": "an engine builder",
    "brawl": "a brawl of five fighters",
    "circus": "a deck-builder",
    "barrow": "a party's fight against monsters",
}


def write_game(file: str, example: str) -> str:
    if example not in _ABOUT:
        raise unknown("example", example, _ABOUT)
    path = _files.writable(file, [".py"])
    # A wheel has the examples beside this file.
    folder = _HERE / "examples" if (_HERE / "examples").is_dir() else _HERE.parent.parent / "examples"
    source = (_HERE / "starter.txt" if example == "race" else folder / f"{example}.py").read_text(encoding="utf-8")
    source = source.replace(f"class {example.title()}(Game)", "class NAME(Game)")
    name = "".join(word.capitalize() for word in re.findall("[A-Za-z0-9]+", path.stem))
    taken = (*simulator.__all__, *re.findall(r"^(?:class )?([A-Z]\w+)", source, re.MULTILINE), "Literal", "NamedTuple")
    if not name[:1].isalpha() or name in (*taken, "None", "True", "False"):
        name = f"My{name}"
    contents = {}
    for sheet in sorted(folder.glob(f"{example}-*.csv")):
        copy = path.with_name(path.stem + sheet.name.removeprefix(example))
        source = source.replace(f'"{sheet.name}"', json.dumps(copy.name, ensure_ascii=False))
        contents[copy] = sheet.read_bytes()
    contents[path] = source.replace("NAME", name).encode()
    for target in contents:
        if target.exists():
            raise FairdiceError(f"'{file if target == path else target.name}' exists already. Choose another name.")
    warnings = [
        saved.warning for target, content in contents.items() if (saved := _files.save(target, content)).warning
    ]
    copies = [target.name for target in contents if target != path]
    sheets = f", and its {'sheets' if copies[1:] else 'sheet'} {' and '.join(copies)}" if copies else ""
    return (
        " ".join(warnings)
        or f"Wrote {file}, {_ABOUT[example]}{sheets}. Try it with: fairdice run {words.command(file)}"
    )
