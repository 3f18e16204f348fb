"""Set-ups that differ from a developer's: where libraries are installed, and how Numba is configured."""

import os

import pytest
from helpers import PIG, fairdice, small_game

import simulator as sim

LIBRARY = "def half(number):\n    return number // 2\n\ndef broken():\n    raise ValueError('out of order')\n"


@pytest.mark.parametrize("folder", ["lib/python3/dist-packages", ".local/lib/python3/site-packages"])
def test_a_library_is_not_blamed_wherever_it_is_installed(folder, write, tmp_path):
    write(f"{folder}/library.py", LIBRARY)
    game = write("game.py", small_game("pass", top="import library\nlibrary.broken()"))
    done = fairdice("run", game, status=2, env=os.environ | {"PYTHONPATH": str(tmp_path / folder)})
    assert "game.py, line 4: ValueError: out of order" in done.stderr


def test_numba_with_its_compiler_turned_off_and_a_cold_cache(tmp_path):
    variables = {"NUMBA_DISABLE_JIT": "1", "FAIRDICE_CACHE": str(tmp_path)}
    arguments = "run", PIG, "--games", 1000
    assert fairdice(*arguments, env=os.environ | variables).stdout == fairdice(*arguments).stdout


def test_a_parameter_annotated_as_float_takes_a_fraction():
    class Careful(sim.RandomStrategy):
        at: float = 20
        dice: int = 2

    assert Careful(at="2.5").at == 2.5
    with pytest.raises(sim.FairdiceError, match="whole number"):
        Careful(dice="2.5")
