"""Teaches a bot once. Finished bots are kept in the cache folder, and so is the state of one that was interrupted."""

import hashlib
import json
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from simulator._bots import files
from simulator._bots.course import Course
from simulator._bots.graduate import Graduate
from simulator._bots.gym import Gym
from simulator._bots.school import School, Schooling, Syllabus, planned_work
from simulator._files import cache_folder, write_to_cache

T = TypeVar("T")
_MOST_CACHED = 1000


@cache
def _learner_version() -> str:
    here = Path(__file__).parent
    own = [file for file in sorted(here.glob("*.py")) if file.stem not in ("tutor", "mind")]  # Those only use bots.
    sources = [*own, *sorted(here.parent.glob("_machine/learner/*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()


def read_cached(path: Path, decode: Callable[[files.Json], T]) -> T | None:
    try:
        return decode(files.parsed(path.read_bytes()))
    except (OSError, files.Damaged):
        return None


def write_cached(path: Path, data: files.Json) -> None:
    write_to_cache(path, json.dumps(data).encode(), _MOST_CACHED)


@dataclass(frozen=True, eq=False)
class Assignment:
    """Only data, so that a cluster can carry it out."""

    course: Course
    taught_for: str
    effort: float
    seed: int
    parent: Graduate | None = None

    @cached_property
    def key(self) -> str:
        parent = self.parent and self.parent.digest
        parts = [_learner_version(), self.course.identity, self.course.longest, float(self.effort), self.seed, parent]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:40]

    @property
    def work(self) -> int:
        return planned_work(self._syllabus, self.course.stepper.code)

    @property
    def _syllabus(self) -> Syllabus:
        return Syllabus(self.effort, self.seed, self.parent.bot if self.parent else None)

    def _path(self, ending: str) -> Path:
        return cache_folder("bots") / f"{self.key}{ending}.json"

    def cached(self) -> Graduate | None:
        found = read_cached(self._path(""), files.graduate_of)
        is_right = found and files.fits(found, self.course) and (found.effort, found.seed) == (self.effort, self.seed)
        return found if is_right else None

    def keep(self, graduate: Graduate) -> None:
        write_cached(self._path(""), files.graduate_as_json(graduate))
        with suppress(OSError):
            self._path("-so-far").unlink()

    def carry_out(
        self, pool: Executor | None = None, stop: np.ndarray | None = None, on_work: Callable[[int], None] | None = None
    ) -> Graduate:
        def keep(so_far: Schooling) -> None:
            write_cached(self._path("-so-far"), files.schooling_as_json(so_far))

        gym = Gym(self.course, pool, np.zeros(1, np.int64) if stop is None else stop, on_work)
        bot, record = School(gym, self._syllabus).teach(read_cached(self._path("-so-far"), files.schooling_of), keep)
        graduate = Graduate(
            bot, record, self.course.identity, self.taught_for, self.effort, self.seed, bool(self.parent)
        )
        self.keep(graduate)
        return graduate
