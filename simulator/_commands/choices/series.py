"""Experiments on some options of one design, with one seed."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache

from simulator._analysis.playing import FIRST_LOOK
from simulator._commands.choices.experiments import Experimenter
from simulator._commands.choices.results import ExperimentResults, worth_a_line
from simulator._commands.choices.verdicts import (
    EXEMPT,
    SELDOM,
    OptionVerdict,
    TestedOption,
    forced_of,
    judged,
    worth_of,
)
from simulator._engine.experiments import Experiment, Totals
from simulator._metrics.figures import FEW_GAMES, Unit
from simulator._model.design import MOST_GAMES, Design
from simulator._model.interventions import BAN, FORCE

_GAMES_WITHOUT = 24
_WORK_ON_ROUGH = 5  # Times that of a closer look.
_ENOUGH_CHANGED = 300  # Games. With fewer, an experiment costs little and may not tell what a rare option does.
_CLOSER_LOOKS, _NARROWING, _LEAST_GROWTH, _MOST_GAMES_FOR_A_LOOK = 3, 4, 2, 500_000


class Series:
    """It can be carried on to more games."""

    def __init__(
        self, experimenter: Experimenter, design: Design, seed: int, numbers: Sequence[int], modes: Collection[int]
    ) -> None:
        self.experimenter, self._design, self._seed, self._modes = experimenter, design, seed, modes
        self._entries = {number: experimenter.intervention.entries[number] for number in numbers}
        self.experiments = self._experiments_on(numbers)
        self._totals: Totals | None = None
        self._ended: dict[Experiment, ExperimentResults] = {}  # Those that were precise enough, as they were then.
        self._samples = 0  # Of fresh games, so far.
        self._is_needed: Callable[[int], bool] = cache(self._leaves_no_result)

    def _experiments_on(self, numbers: Sequence[int]) -> list[Experiment]:
        return [Experiment(mode, (number,)) for number in numbers for mode in self._modes]

    def results(self, games: int) -> ExperimentResults:
        done, experimenter = self._totals.games if self._totals else 0, self.experimenter
        if done < games:
            more = experimenter.play(self._design, self.experiments, self._seed, range(done, games), ended=self._ended)
            self._totals = self._totals + more if self._totals else more
        assert self._totals
        if not experimenter.ranks and (choices := self._insisted_on(self._totals)):
            experimenter.rank_stand_ins(choices)
            self._totals, self._ended = None, {}
            return self.results(games)
        return self._read(self._totals, self.experiments)

    def _insisted_on(self, totals: Totals) -> set[str]:
        bans = (each for each, games in zip(self.experiments, totals.insisted, strict=True) if games)
        return {self._entries[ban.entries[0]].choice for ban in bans if ban.mode == BAN}

    def tested(self, games: int) -> list[TestedOption]:
        results, listing = self.results(games), self.experimenter.listing
        lines = worth_a_line(self._entries, results.totals, listing)
        return judged([self._option(number, results, len(lines)) for number in lines], results.step)

    def _option(self, number: int, latest: ExperimentResults, comparisons: int) -> TestedOption:
        given = number, self._entries[number], self.experimenter.listing, comparisons, self._is_needed
        banned, forced = (self._ended.get(Experiment(mode, (number,)), latest) for mode in (BAN, FORCE))
        option = banned.option(*given)
        if forced is banned:
            return option
        other = forced.option(*given)
        return replace(
            option, forced=other.forced, forced_if_offered=other.forced_if_offered,
            leads_to_rare_choice=other.leads_to_rare_choice,
        )  # fmt: skip

    def play_until(self, precision: float) -> tuple[ExperimentResults, int]:
        """Each experiment ends once its own figure is that precise, and all end with the last ban.

        Returns the results of the games that all have had, and the most games of any.
        """
        games = FIRST_LOOK
        while True:
            results = self.results(games)
            going = (each for each in self.experiments if each not in self._ended)
            margins = {each: results.margin(each, len(self._entries)) for each in going}
            rough = {each: margin for each, margin in margins.items() if margin > precision}
            if games >= MOST_GAMES or not any(each.mode == BAN for each in rough):
                return next(iter(self._ended.values()), results), games
            costly = (each for each in margins if results.played_again(each) >= _ENOUGH_CHANGED)
            self._ended |= {each: results for each in costly if each not in rough}
            growth = min(max(1.01 * (min(rough.values()) / precision) ** 2, 1.05), 30)
            games = math.ceil(growth * games / FIRST_LOOK) * FIRST_LOOK

    def looked_at_closer(self, options: list[TestedOption], games: int, work: float) -> list[TestedOption]:
        """Those with rough figures get more games, and then those in doubt, the rare and the suspect first."""
        step = self.results(games).step
        judged_ones = (each for each in options if each.verdict not in EXEMPT and each.offered.known_value >= SELDOM)
        rough = [
            each.number
            for each in judged_ones
            if max(worth_of(each).margin or 0, forced_of(each).margin or 0) > step / 2
        ]
        options = self._tested_again(options, rough, _WORK_ON_ROUGH * work, step)
        for _ in range(_CLOSER_LOOKS):
            options = self._tested_again(options, self._most_in_doubt(options, work), work, step)
        return options

    def _tested_again(
        self, options: list[TestedOption], numbers: Sequence[int], work: float, step: float
    ) -> list[TestedOption]:
        """Their earlier games are left out, since they were chosen by those."""
        by_number, experiments = {option.number: option for option in options}, self._experiments_on(numbers)
        games = self.experimenter.affordable(experiments, work, _MOST_GAMES_FOR_A_LOOK)
        if not numbers or games < _LEAST_GROWTH * max(_games_of(by_number[number]) for number in numbers):
            return options
        results, listing = self.afresh(experiments, games), self.experimenter.listing
        for number in numbers:
            by_number[number] = results.option(number, self._entries[number], listing, len(options), self._is_needed)
        return judged(list(by_number.values()), step)

    def _most_in_doubt(self, options: Sequence[TestedOption], work: float) -> list[int]:
        """As many as can have several times their games for that work."""
        rare = (
            each
            for each in options
            if each.verdict is OptionVerdict.NOT_TESTED and each.offered.value and each.offers < FEW_GAMES
        )
        doubtful, chosen = [*(each for each in options if each.verdict is OptionVerdict.UNCLEAR), *rare], list[int]()
        room = self.experimenter.plays_for(work) / (_NARROWING * max(map(_games_of, doubtful), default=1)) - 1
        for option in sorted(doubtful, key=lambda option: -option.full_worth.highest):
            room -= sum(map(self.experimenter.replayed, self._experiments_on([option.number])))
            if room < 0 and chosen:
                break
            chosen.append(option.number)
        return chosen

    def afresh(
        self, experiments: Sequence[Experiment], games: int, with_products: bool = False, plans: bool = True
    ) -> ExperimentResults:
        """On dice that nothing was chosen by."""
        self._samples += 1
        numbers = range(first := self._samples * MOST_GAMES, first + games)
        return self._read(
            self.experimenter.play(self._design, experiments, self._seed, numbers, with_products, plans), experiments
        )

    def _read(self, totals: Totals, experiments: Sequence[Experiment]) -> ExperimentResults:
        return ExperimentResults(totals, experiments, self.experimenter.outcome_measure.unit, self._design.players)

    def _leaves_no_result(self, entry: int) -> bool:
        """If nobody may take it. Where the rules usually name the winner, a win on points is no result either."""
        ban = Experiment(BAN, (entry,), is_for_all=True)
        totals = self.experimenter.play(self._design, [ban], self._seed, range(_GAMES_WITHOUT))
        if 2 * totals.stalled[0] > totals.games:
            return True
        settled = totals.with_decision[0] if 2 * totals.decided > totals.games else totals.games
        return self.experimenter.outcome_measure.unit is Unit.WINS and bool(min(totals.with_winner[0], settled) == 0)


def _games_of(option: TestedOption) -> int:
    return option.offered.games or 0
