"""What the command writes to pipes, and what it does when they close."""

import errno
import io
import os
import subprocess
import sys

import pytest
from helpers import COMMAND, small_game

from simulator import FairdiceError
from simulator._cli import streams

MISSED = "tune kurnik --vary goal=8,9 --max turns_mean=5 --games 100"


def as_on_windows(monkeypatch, raw):
    """There, a pipe starts out in the ANSI code page."""
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(raw, "cp1252", newline="\n"))
    monkeypatch.setattr(sys, "stderr", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    streams.prepare()


@pytest.mark.parametrize(
    ("chosen", "written"),
    [("", "±1 Pełny\n".encode()), (":strict", "±1 Pełny\n".encode()), ("cp1252", b"\xb11 Pelny\n")],
)
def test_a_pipe_gets_utf_8_unless_another_encoding_is_chosen(chosen, written, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", chosen)
    pipe = io.BytesIO()
    as_on_windows(monkeypatch, pipe)
    streams.answer("±1 Pełny")
    assert pipe.getvalue() == written


def test_the_command_writes_utf_8_in_any_locale():
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
    done = subprocess.run([COMMAND, "run", "kurnik", "--games", "99"], capture_output=True, env=os.environ | locale)
    assert "Pełny Kurnik".encode() in done.stdout


@pytest.mark.parametrize(("number", "raised"), [(errno.EINVAL, streams.PipeClosed), (errno.ENOSPC, FairdiceError)])
def test_a_closed_pipe_on_windows_is_told_from_a_full_disk(number, raised, monkeypatch):
    class FailsOnce(io.BytesIO):
        def write(self, data):
            self.write = len
            raise OSError(number, os.strerror(number))

    as_on_windows(monkeypatch, FailsOnce())
    with pytest.raises(raised):
        print("unread", flush=True)


def into_a_closed_pipe(*arguments, stream="stdout", **options):
    reader, writer = os.pipe()
    os.close(reader)
    try:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
        return subprocess.run([COMMAND, *arguments], **pipes, **options)
    finally:
        os.close(writer)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [("run kurnik --games 99", 0), ("run kurnik --games 99 --json", 0), ("games", 0), ("--help", 141), (MISSED, 1)],
)
def test_a_closed_pipe_is_quiet_and_leaves_the_verdict(arguments, status):
    done = into_a_closed_pipe(*arguments.split())
    assert (done.returncode, done.stderr) == (status, b"")


def test_a_closed_pipe_stops_a_game_that_prints_and_does_not_blame_it(write):
    game = write("game.py", small_game("print(self.roll())"))
    done = into_a_closed_pipe("run", game, "--interpret", "--games", "1e12")
    assert (done.returncode, done.stderr) == (141, b"")


def test_bad_input_keeps_its_status_when_nobody_reads_the_message():
    assert into_a_closed_pipe("run", "kurnk", stream="stderr").returncode == 2
