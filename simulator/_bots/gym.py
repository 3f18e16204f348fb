"""Where bots play and train. Work is cut up in the same way for any number of threads, and merged in a fixed order."""

from collections.abc import Callable, Sequence
from concurrent import futures
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from simulator._bots.bot import Bot, Brain
from simulator._bots.course import Course
from simulator._bots.growth import revive
from simulator._bots.smoothing import Smoother
from simulator._bots.stage import Stage
from simulator._engine.chunks import Stopped, aligned
from simulator._machine import native
from simulator._machine.learner import words as w
from simulator._model import chance

T = TypeVar("T")
_ACTORS = 8
_SAMPLES_A_ROUND, _FEWEST_ROUNDS, _LONGEST_ROUND = 16_000, 24, 120_000_000
_LEAST_CAUTION = 1 / 12
_MOST_ROOM = 1 << 21
_ENDLESS = 1 << 60
_SMOOTHING = 6e-6  # For each sample and unit of the learning rate.
_RATE, _EXPLORE, _LEAST_EXPLORE = 2.0, 0.03, 0.001


class Stretch(NamedTuple):
    """A part of a cycle, over which the learning rate and the exploring fall to nothing."""

    work: int
    start: float = 0
    end: float = 1
    boldness: float = 1  # Times the usual learning rate,
    curiosity: float = 1  # and the usual exploring.
    trace: float = 0.35  # Lambda. More carries news further back, and less is less noisy.
    revives: bool = False  # Idle units, at its end.


@dataclass(frozen=True)
class Setting:
    """Of some games. With `others`, the bot has one seat, the next in each game."""

    seed: int
    last_turn: int
    others: Bot | None = None


def seed_of(*numbers: int) -> int:
    """None that a user is likely to play, so that no bot is tested on the dice that it learned from."""
    key = 0
    for number in numbers:
        key = chance.game_key(key, number)
    return key >> 2


class Gym:
    """Without a pool, all is done in the caller's thread."""

    def __init__(
        self,
        course: Course,
        pool: futures.Executor | None,
        stop: np.ndarray,
        on_work: Callable[[int], None] | None = None,
    ) -> None:
        self.course, self._pool, self._stop, self._on_work = course, pool, stop, on_work
        self._stages = [Stage(course) for _ in range(_ACTORS)]
        self.work = self.games = 0  # So far; and of the games, those that were learned from.

    def _together(self, tasks: Sequence[Callable[[], T]]) -> list[T]:
        if not self._pool:
            return [task() for task in tasks]
        running = [self._pool.submit(task) for task in tasks]
        while futures.wait(running, timeout=0.2).not_done:  # All, also after a fault: they write to our buffers.
            pass
        return [future.result() for future in running]

    def _practise(self, stage: Stage, call: w.Practice) -> int:
        played = native.drive(call)
        if played < 0:
            raise Stopped if self._stop[0] else stage.fault()
        return played

    def _call(self, stage: Stage, brain: Brain, others: Brain | None, setting: Setting) -> w.Practice:
        return w.Practice(
            stage=stage.packed, brain=brain.packed, others=others.packed if others else 0, seed=setting.seed, first=0,
            games=_ENDLESS, work=_ENDLESS, last_turn=setting.last_turn, explore=0, trace=0,
            kept=w.PARTS, outcomes=0, samples=0, room=0, steps=0, stop=self._stop,
        )  # fmt: skip

    def _note(self, work: int) -> int:
        self.work += work
        if self._on_work:
            self._on_work(self.work)
        return work

    def _acted(self) -> int:
        return self._note(sum(int(stage.cells[w.WORK]) for stage in self._stages))

    def survey(
        self, bot: Bot, setting: Setting, games: int, work: int, explore: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The outcomes of some games, and the ranges of all senses in them."""
        brain, stage = Brain(bot, self.course, surveys=True), self._stages[0]
        outcomes = np.zeros((games, w.OUTCOME_WORDS), np.int64)
        call = self._call(stage, brain, None, setting)._replace(
            games=games, work=work, explore=int(explore * w.PARTS), outcomes=outcomes
        )
        (played,) = self._together([partial(self._practise, stage, call)])
        self._note(int(stage.cells[w.WORK]))
        return outcomes[:played], brain.survey

    def play(self, bot: Bot, setting: Setting, games: int) -> np.ndarray:
        """Their outcomes, for the next seat in each."""
        brain, others = Brain(bot, self.course), Brain(setting.others, self.course) if setting.others else None
        outcomes, tasks = np.zeros((games, w.OUTCOME_WORDS), np.int64), []
        for at, stage in enumerate(self._stages):
            first, last = games * at // _ACTORS, games * (at + 1) // _ACTORS
            call = self._call(stage, brain, others, setting)
            call = call._replace(first=first, games=last - first, outcomes=outcomes[first:])
            tasks.append(partial(self._practise, stage, call))
        self._together(tasks)
        self._acted()
        return outcomes

    def train(self, bot: Bot, setting: Setting, stretch: Stretch) -> Bot:
        """In rounds. While the actors play one with a copy of the weights, the trainer learns from the one before."""
        brain, others = Brain(bot, self.course), Brain(setting.others, self.course) if setting.others else None
        room = min(2 * _SAMPLES_A_ROUND // _ACTORS * (len(bot.inputs) + 3), _MOST_ROOM)
        samples, steps = np.zeros((2, _ACTORS, room), np.int32), np.zeros((_ACTORS, 6 * w.MOST_STEPS + 16))
        lesson, weights = _lesson(bot, room)
        mixes, smoother = bot.mixes and not others, Smoother(bot)
        longest = min(stretch.work // _FEWEST_ROUNDS, _LONGEST_ROUND)
        acting, kept, done, round_, waiting = longest // 8, 1.0, 0, 0, 0
        while done < stretch.work:
            left = 1 - stretch.start - (stretch.end - stretch.start) * done / stretch.work
            seed, explore = seed_of(setting.seed, round_), _EXPLORE * stretch.curiosity * left + _LEAST_EXPLORE
            # Mixed play chases its own tail, and settles only where the weights move little between rounds.
            caution = max(left * left, _LEAST_CAUTION) if mixes else 1
            rate = int(_RATE * stretch.boldness * left * left * w.PARTS)
            this_lesson = lesson._replace(samples=samples[round_ % 2 - 1], seed=seed, rate=rate)
            tasks = [partial(_learn, this_lesson, smoother, waiting)]
            for at, stage in enumerate(self._stages):
                call = self._call(stage, brain, others, setting)._replace(
                    seed=seed, first=(at << 32) + round_ + at, work=acting // _ACTORS + 1, room=room, steps=steps[at],
                    explore=int(explore * w.PARTS), kept=int(kept * w.PARTS), samples=samples[round_ % 2, at],
                    trace=int(stretch.trace * w.PARTS),
                )  # fmt: skip
                tasks.append(partial(self._practise, stage, call))
            trained, *played = self._together(tasks)
            brain.weights[:] = weights
            acted, made = self._acted(), int(samples[round_ % 2, :, w.SAMPLE_COUNT].sum())
            done += acted + self._note(trained)
            self.games += sum(played)
            if waiting and made:  # The trainer must not hold the actors up.
                work_a_decision = acted * kept / made
                kept = (kept + min(work_a_decision * waiting / trained, 1)) / 2
                acting = int(min(_SAMPLES_A_ROUND * work_a_decision / kept, longest) * caution)
            waiting, round_ = made, round_ + 1
        if stretch.revives:
            revive(weights, np.asarray(lesson.moments).reshape(-1, 2, w.WIDE)[:, 1], setting.seed)
        return replace(bot, weights=weights.clip(-60_000, 60_000).astype(np.float16))


def _learn(lesson: w.Lesson, smoother: Smoother, samples: int) -> int:
    work = native.drive(lesson)
    smoother.pull(np.asarray(lesson.weights), _SMOOTHING * samples * lesson.rate / w.PARTS)
    return work


def _lesson(bot: Bot, room: int) -> tuple[w.Lesson, np.ndarray]:
    rows, inputs = len(bot.weights), len(bot.inputs)
    weights, slopes = aligned(bot.weights.size).reshape(bot.weights.shape), np.zeros(rows, np.float32)
    weights[:] = bot.weights
    spans = np.zeros((inputs + 1, 2), np.int64)
    for at, own in enumerate(bot.inputs):
        if not own.is_label and own.last - own.first > 1:
            span = bot.rows[own.name]
            spans[at], slopes[span] = (span.start, span.stop), own.slopes
    return w.Lesson(
        weights=weights, rows=rows, gradient=aligned(weights.size), moments=aligned(2 * (rows + inputs) * w.WIDE),
        counts=np.zeros(rows + inputs, np.int64), touched=np.zeros(rows, np.int64), inputs=inputs, spans=spans,
        slopes=slopes, scratch=aligned((2 * w.NARROW + 4) * w.WIDE), pairs=np.zeros(2 * inputs + 2, np.int64),
        samples=0, buffers=_ACTORS, room=room, order=np.zeros(_ACTORS * room // 2, np.int64), seed=0,
        squashes=bool(bot.aims.squash), rate=0,
    ), weights  # fmt: skip
