"""Plays chosen games under an intervention, and reads words from the end of each: its state, then its counters."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from simulator._engine.chunks import Kernel, Stopped
from simulator._engine.match import GameFault, Match
from simulator._machine import calls, layout, native
from simulator._model.bot_slot import Bots
from simulator._model.design import Design
from simulator._model.interventions import ASKS_AGAIN


class InterventionFault(Exception):
    """A game failed under an intervention. `cause` is a kernel's failed check, or a match's message."""

    def __init__(self, number: int, cause: int | str, controls: list[int]) -> None:
        super().__init__(number, cause, controls)
        self.number, self.cause, self.controls = number, cause, controls


class Runner(Protocol):
    def play(self, controls: Sequence[int], numbers: np.ndarray, words: np.ndarray, out: np.ndarray) -> int:
        """Fills a row of `out` for each game up to the first with a fault, and returns how many that was."""

    def with_bots(self, bots: Bots) -> "Runner": ...

    @property
    def cause(self) -> int | str: ...


class KernelRunner:
    """Plays in the scalar kernel. `start` is the index of the intervention's first word."""

    def __init__(self, kernel: Kernel, start: int, seed: int, stop: np.ndarray) -> None:
        self._kernel, self._start, self._seed, self._stop = kernel, start, seed, stop
        self._state, self._work = kernel.fresh_memory(plays_again=True)
        self.cause = 0

    def with_bots(self, bots: Bots) -> Runner:
        return KernelRunner(replace(self._kernel, bots=bots), self._start, self._seed, self._stop)

    def play(self, controls: Sequence[int], numbers: np.ndarray, words: np.ndarray, out: np.ndarray) -> int:
        self._state[self._start : self._start + len(controls)] = controls
        table = np.empty((len(numbers), 2 + len(words)), np.int64)
        call = calls.RecordStates(
            advance=self._kernel.entries().advance, state=self._state, work=self._work, data=self._kernel.data,
            seed=self._seed, numbers=numbers, games=len(numbers), turns_word=0, round_word=0, chosen=words,
            width=len(words), out=table, stop=self._stop,
        )  # fmt: skip
        played = native.drive(call)
        if self._stop[0]:
            raise Stopped
        out[:played] = table[:played, 2:]
        self.cause, self._work[layout.FAILED_CHECK] = int(self._work[layout.FAILED_CHECK]) - 1, 0
        return played


class MatchRunner:
    def __init__(self, design: Design, seed: int) -> None:
        self._design, self._seed, self.cause = design, seed, ""

    def with_bots(self, bots: Bots) -> Runner:
        return MatchRunner(self._design.with_bots(bots), self._seed)

    def play(self, controls: Sequence[int], numbers: np.ndarray, words: np.ndarray, out: np.ndarray) -> int:
        for at, number in enumerate(numbers.tolist()):
            match = Match(self._design, self._seed, number)
            match.intervention_words[: len(controls)] = controls
            try:
                match.play()
            except GameFault as fault:
                self.cause = str(fault)
                return at
            out[at] = np.concatenate([match.words(), match.intervention_words])[words]
        return len(numbers)


def play_games(runner: Runner, controls: list[int], numbers: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Plays the games. If a strategy fails without a banned option, that game is played with stand-ins."""
    out, done = np.empty((len(numbers), len(words)), np.int64), 0
    while done < len(numbers):
        done += runner.play(controls, numbers[done:], words, out[done:])
        if done < len(numbers):
            by_lot = [0 if at == ASKS_AGAIN else word for at, word in enumerate(controls)]
            if by_lot == controls or not runner.play(by_lot, numbers[done : done + 1], words, out[done:]):
                raise InterventionFault(int(numbers[done]), runner.cause, by_lot)
            done += 1
    return out
