"""Starts `fairdice open`, and a browser to look at it. The benchmark uses it too."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import psutil
from helpers import COMMAND

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
_FLAGS = ("gpu", "quic", "background-networking", "component-update", "sync")


class Server:
    """FAIRDICE_TEST_COMMAND names another installation's `fairdice`."""

    def __init__(self, *arguments, cwd):
        self.process = subprocess.Popen(
            [os.environ.get("FAIRDICE_TEST_COMMAND", COMMAND), "open", *map(str, arguments), "--no-browser"],
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.address = self.process.stdout.readline().strip()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def processes(self):
        own = psutil.Process(self.process.pid)
        return [own, *own.children(recursive=True)]

    def megabytes(self):
        return sum(process.memory_info().rss for process in self.processes()) / 1e6

    def stop(self):
        """With Ctrl-C. Returns what it wrote to standard error."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            try:
                self.errors = self.process.communicate(timeout=20)[1]
            finally:
                self.process.kill()
        return getattr(self, "errors", "")


@contextmanager
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=[f"--disable-{own}" for own in _FLAGS])
        yield chromium
        chromium.close()


DUEL = '''
from typing import NamedTuple

from simulator import *


class Horse(NamedTuple):
    name: str
    pace: int


class DuelRules(Rules):
    horses = Table(Horse, "horses.csv", "the horses")
    goal = Option(20, "steps to the finish", min=1)
    mud = Option(True, "whether a 1 stops the horse")

    def check(self):
        if self.goal == 13:
            raise ValueError("13 brings bad luck. Take another goal.")


class Rider(Player):
    role = Role("horses")
    steps = Count()
    charm = Count(hidden=True)
    stuck = Event("turns in the mud")


class Duel(Game):
    """A short race."""

    rules = DuelRules()
    players = Seats(Rider, min=2, max=3)
    gait = Choice("the steps to add")
    mechanics = {"mud": Mechanic("the mud", {"off": {"mud": False}}, event="stuck")}

    def setup(self):
        for rider in self.players:
            rider.charm = 1000 + self.roll(8999)

    def turn(self, me):
        die = self.roll()
        if die == 1 and self.rules.mud:
            me.stuck += 1
        else:
            me.steps += die + me.role.pace + self.gait([0, 3])
        if me.steps >= self.rules.goal:
            self.win(me)


class Steady(Strategy):
    """Never hurries."""

    def gait(self, view, options):
        return 0
'''
HORSES = "Name,Pace,Artist\nDobbin,0,Ann\n<img src=x onerror=alert(1)>,1,Bo\nFlash,2,Cy\n"


def duel_in(folder):
    (folder / "duel.py").write_text(DUEL)
    (folder / "horses.csv").write_text(HORSES)
    return folder / "duel.py"
