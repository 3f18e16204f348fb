"""The command as a whole: messages, exit statuses, what it loads, and Ctrl-C."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from functools import partial

import pytest
from helpers import COMMAND, ROOT, fairdice

import simulator as sim
from simulator._model.catalogue import _FILE_STRATEGY


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ("rnu kurnik", "'run'"),
        ("run kurnk", "'kurnik'"),
        ("run kurnik --set gaol=5", "'goal'"),
        ("run kurnik --set fox=of", "'off'"),
        ("run kurnik --set goal", "OPTION=VALUE"),
        ("run kurnik --set goal=2.5", "whole number"),
        ("run kurnik --set goal=40", "box holds 36"),
        ("run kurnik --strategy swaper", "'swapper'"),
        ("run kurnik --strategy guarded:att=3", "'at'"),
        ("run kurnik --strategy swapper,roller --players 3", "one a seat"),
        ("run kurnik --players 7", "1 to 6"),
        ("run kurnik --games 0", "from 1 to"),
        ("run kurnik --games 1e99", "from 1 to"),
        ("run kurnik --games 5 --precision 0.1", "either"),
        ("run kurnik --seed 18446744073709551616", "18,446,744,073,709,551,615"),
        ("run kurnik --mistakes nan", "0 to 1"),
        ("run kurnik --gmes 5", "--games"),
        ("run kurnik --out plot.pgn", ".png"),
        ("run tierarzt --set deck=nowhere.csv", "nowhere.csv"),
        ("run nowhere.py", "no file"),
        ("sweep kurnik", "--vary"),
        ("sweep kurnik --vary goal=9..5", "upward"),
        ("sweep kurnik --vary goal=1..1e9", "limit"),
        ("impact kurnik fx", "'fox'"),
        ("replay kurnik --number longst", "'longest'"),
        ("tune kurnik --vary goal=5..6 --max turn_mean=5", "'turns_mean'"),
        ("show nowhere.json", "nowhere.json"),
    ],
)
def test_bad_input_gets_one_line(arguments, told, tmp_path):
    done = fairdice(*arguments.split(), status=2, cwd=tmp_path)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert told in done.stderr


@pytest.mark.parametrize("games", ["2e3", "2_000", "2k", "0.002M"])
def test_json_is_the_python_result(games):
    done = fairdice("run", "kurnik", "--games", games, "--set", "flu=false", "--json")
    assert json.loads(done.stdout)["rows"] == sim.run("kurnik", games=2000, rules={"flu": False})._document.rows
    assert done.stderr == ""


@pytest.mark.parametrize("arguments", ["--help", "games", "games tierarzt", "run kurnik --games 10k"])
def test_heavy_libraries_stay_unloaded(arguments):
    fairdice(*arguments.split())  # Fills the cache.
    imported = fairdice(*arguments.split(), env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert " click\n" in imported
    assert not re.search(r" (numba|pandas|matplotlib|scipy|simulator._bots)\n", imported)


def test_help_loads_no_engine():
    imported = fairdice("--help", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert " simulator._cli.commands\n" in imported
    assert not re.search(r"simulator\._(engine|compiler|machine|measures)", imported)


def test_a_console_without_utf_8():
    assert (
        "Pelny Kurnik"
        in fairdice("run", "kurnik", "--games", 99, env={**os.environ, "PYTHONIOENCODING": "ascii"}).stdout
    )


def test_a_strategys_path_may_have_a_drive_letter():
    match = _FILE_STRATEGY.fullmatch(r"C:\games\mine.py:Cautious:limit=4")
    assert match.groups() == (r"C:\games\mine.py", "Cautious:limit=4")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_and_ctrl_c_stops_the_run():
    import pty

    ours, theirs = pty.openpty()
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.
    with subprocess.Popen(
        [COMMAND, "run", "kurnik", "--games", "1e12"], stderr=theirs, preexec_fn=heed_ctrl_c
    ) as process:
        shown, start = b"", time.monotonic()
        while b"% of 1,000,000,000,000 games" not in shown and time.monotonic() < start + 120:
            shown += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130
    assert b"% of" in shown


@pytest.mark.parametrize("page", ["tutorial.md", "tutorial-sheet.md"])
def test_the_tutorial_works_as_typed(tmp_path, page):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/town-cards.csv", tmp_path / "old-cards.csv")
    commands = re.findall(r"^fairdice (.+)$", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.MULTILINE)
    assert len(commands) > 5
    briefly = {"new": "", "choices": "--games 500 --effort 0.002", "report": "--games 1000 --effort 0"}
    briefly |= {"replay": "--quick"} if "sheet" in page else {}
    for command in commands:
        fairdice(*shlex.split(f"{command} {briefly.get(command.split()[0], '--games 2000')}"), cwd=tmp_path)


def test_the_first_command_fits_one_screen(tmp_path):
    first = re.search("start.py fairdice (.+)", (ROOT / "README.md").read_text(encoding="utf-8"))[1]
    done = fairdice(*first.split(), cwd=tmp_path)
    lines = (done.stdout + done.stderr).splitlines()
    assert sum(len(textwrap.wrap(line, 99)) or 1 for line in lines) <= 24


def test_the_docs_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
