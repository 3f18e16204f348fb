"""Seeded random games: our interpreter, the plain kernel and the lanes must all do what real Python does.

A refusal is a failure too. For many more seeds, run `python -m judge FIRST LAST` in this folder.
"""

import os

import pytest
from judge import programs, trial
from judge.features import FEATURES

QUICK_SHARE = len(FEATURES)  # Each leads one program.


@pytest.mark.parametrize("seed", range(int(os.environ.get("FAIRDICE_PROGRAMS", QUICK_SHARE))))
def test_all_paths_do_what_python_does(seed, write):
    program = programs.write(seed)
    print(program.file_text)  # Shown if the test fails.
    effort = trial.QUICK if seed % 3 else trial.FULL
    in_lanes = trial.compare(program, write("game.py", program.file_text), trial.lanes_for(seed), effort)
    assert in_lanes or "powers" in program.features, "the lanes played no game, so they were not tested"


def test_the_quick_share_covers_every_feature():
    share = [programs.write(seed) for seed in range(QUICK_SHARE)]
    assert {feature for program in share for feature in program.features} == set(FEATURES)
    assert {program.players for program in share} == {1, 2, 3, 4}
    assert any(any(program.mistakes) for program in share)
    assert any(len(set(program.strategy)) > 1 for program in share)
