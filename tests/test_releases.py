"""What a release offered stays: names, parameters, flags, columns and each seed's games. More may be added."""

import json
import subprocess
import sys

import pytest
import surface
from helpers import DATA

RELEASE = DATA / "release-1"
PINNED = json.loads((RELEASE / "surface.json").read_text(encoding="utf-8"))


def test_names_and_parameters_stay():
    today = surface.names()
    assert PINNED["names"].keys() <= today.keys()
    for name, parameters in PINNED["names"].items():
        if parameters:
            by_place = [parameter for parameter in parameters if parameter[1] == "POSITIONAL_OR_KEYWORD"]
            assert today[name][: len(by_place)] == by_place, name
            assert all(parameter in today[name] for parameter in parameters), name


@pytest.mark.parametrize("part", ["flags", "columns"])
def test_flags_and_columns_stay_in_their_order(part):
    today = getattr(surface, part)()
    for name, pinned in PINNED[part].items():
        kept = [entry for entry in today[name] if entry in pinned]
        assert sorted(kept) == sorted(pinned) if ":" in name else kept == pinned, name


@pytest.mark.parametrize("game", PINNED["games"])
def test_no_seed_changes_its_games(game):
    assert surface.games(game, PINNED["games"][game]) == PINNED["games"][game]


def test_a_program_written_for_the_release_prints_the_same(tmp_path):
    done = subprocess.run([sys.executable, RELEASE / "program.py", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout == (RELEASE / "program.txt").read_text(encoding="utf-8")
