"""Finds out which options a game has, and how to measure a player's outcome. Then runs experiments on them."""

import functools
import operator
import time
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from simulator._analysis.bot_pool import work_a_game
from simulator._analysis.settings import round_down
from simulator._commands.choices.listing import listing_of
from simulator._commands.choices.planning import Planned, Planner
from simulator._commands.choices.survey import Seen, surveyed
from simulator._compiler.program import NotCompiled
from simulator._engine.chunks import Fault
from simulator._engine.experiments import Batch, Experiment, Objective, Observed, OutcomeLayout, Totals, changed_by
from simulator._engine.intervention_runs import InterventionFault, KernelRunner, MatchRunner, Runner
from simulator._engine.match import GameFault
from simulator._engine.session import Session
from simulator._metrics.figures import Unit
from simulator._model import interventions
from simulator._model.design import Design

_MOST_EXTENSIONS, _GAMES_OF_AN_EXTENSION = 3, 5
_BATCH, _LEARNED_BATCH, _WORDS_A_BATCH = 1200, 120, 2_000_000
_WORK_A_TURN = 300  # What a turn of a hand-written strategy costs, in the learner's units of work.
_FEWEST_GAMES, _MOST_GAMES = 200, 100_000
_WORK_ON_RANKS, _GAMES_FOR_RANKS, _SEED_FOR_RANKS, _RANKS = 3e9, 4000, 2**63, 1000
_OFTEN = 0.05  # Of the players. For an option that fewer take, no bot plans.


def offers_rows(design: Design) -> bool:
    """Whether some choice is among the rows of a table. Any learned bots must be seated."""
    if not (design.tables and design.game._choices):
        return False
    seen = surveyed(design, design.game._choices)
    intervention = interventions.Intervention(seen, design.tables, design.players, False)
    return any(entry.table for entry in intervention.entries)


class Experimenter:
    """Bans or forces options for one player. It serves all designs that differ from this one only in their numbers."""

    def __init__(self, session: Session, design: Design, choices: Sequence[str], most_games: int) -> None:
        self._session, self._design = session, design
        self._noted: dict[Design, Design] = {}
        session.seat([design])
        session.progress.show("Looking at the options")
        seen = surveyed(design, choices)
        for _ in range(_MOST_EXTENSIONS):
            self.intervention = self._compiling(seen)
            self._pilot = self._watch(most_games)
            if not self._has_seen_more(seen):
                break
        self.outcome_measure = self._outcome_measure()
        self.listing = listing_of(design, self.intervention, seen, self._pilot)
        self.ranks: tuple[int, ...] = ()  # By entry, as stand-ins. Without them, all are equal.
        self._planner = Planner(session, design, self.intervention)

    def _compiling(self, seen: Seen) -> interventions.Intervention:
        """Some strategies compile only for their usual list of options, and cannot be asked with a shorter one."""
        design = self._design
        for may_ask_again in (True, False):
            intervention = interventions.Intervention(seen, design.tables, design.players, may_ask_again)
            self._noted = {design: replace(design, intervention=intervention)}
            try:
                self._session.prepare(self._noted.values())
            except NotCompiled:
                if not may_ask_again:
                    raise
            else:
                break
        return intervention

    def _watch(self, most_games: int) -> Observed:
        noted = self.noted(self._design)
        numbers = np.arange(min(self._batch_size, most_games), dtype=np.int64)
        watch = functools.partial(Observed, self._runner(noted, 0), OutcomeLayout.of(noted), Objective(), numbers)
        with self._explaining(noted, 0):
            return watch() if self._session.interpret else self._session.interruptibly(watch)

    def _has_seen_more(self, seen: Seen) -> bool:
        """Adds to `seen` from the first trial games that offered an unknown option. Returns whether any was new."""
        before, offers = self.intervention.key, self._pilot.of_all_seats[:, interventions.OFFERS]
        for choice, menu in self.intervention.menus.items():
            for number in np.flatnonzero(offers[:, menu.other])[:_GAMES_OF_AN_EXTENSION].tolist():
                seen[choice] += surveyed(self._design, [choice], [number])[choice]
        design = self._design
        after = interventions.Intervention(seen, design.tables, design.players, self.intervention.may_ask_again).key
        return after != before

    def _outcome_measure(self) -> Objective:
        game, endings = self._design.game, self._pilot.endings
        patience = 200 + 20 * int(self._pilot.of_seats[:, interventions.PICKS].max())
        is_for_score = game.plays_for == "score"
        if self._design.plan.has_opponents and not is_for_score:
            return Objective(Unit.WINS, 0, patience)
        if is_for_score or (game._has_score and not (game.cooperative and endings.decided.any())):
            return Objective(Unit.POINTS, float(endings.points[endings.finished].min(initial=0)), patience)
        return Objective(Unit.TURNS if endings.has_winner.all() else Unit.WINS, 0, patience)

    @property
    def _rare_choices(self) -> int:
        asked, intervention = self._pilot.of_all_seats[:, interventions.PUT] > 0, self.intervention
        rare = (choice for choice, menu in intervention.menus.items() if asked[:, menu.first].mean() < _OFTEN)
        return sum(intervention.bits[choice] for choice in rare)

    @property
    def _batch_size(self) -> int:
        """It must not depend on timing, since sums of scores may be rounded."""
        most = _LEARNED_BATCH if self._design.has_learner else _BATCH
        size = max(min(most, _WORDS_A_BATCH // self.intervention.words), 12)
        return size + -size % self._design.players

    def replayed(self, experiment: Experiment) -> float:
        """About which part of the games an experiment has to play again."""
        return float(changed_by(experiment, self._pilot.of_focal_seat).mean())

    def plays_for(self, work: float) -> float:
        """How many games that work can play."""
        return work / (work_a_game(self._design) or _WORK_A_TURN * max(float(self._pilot.endings.turns.mean()), 1))

    def affordable(self, experiments: Sequence[Experiment], work: float, most: int = _MOST_GAMES) -> int:
        """A round number of games."""
        games = self.plays_for(work) / (1 + sum(map(self.replayed, experiments)))
        return min(round_down(max(games, _FEWEST_GAMES)), most)

    def rank_stand_ins(self, choices: Container[str]) -> None:
        """For a strategy that has no second choice: by what each option gains where it is forced."""
        entries = [at for at, entry in enumerate(self.intervention.entries) if entry.choice in choices]
        forced = [Experiment(interventions.FORCE, (at,)) for at in entries]
        games = self.affordable(forced, _WORK_ON_RANKS, _GAMES_FOR_RANKS)
        totals = self.play(self._design, forced, _SEED_FOR_RANKS, range(games))
        gains = np.zeros(self.intervention.size)
        gains[entries] = totals.change[1] / np.maximum(totals.played_again, 1)
        self.ranks = tuple(np.rint(_RANKS * gains / (abs(gains).max() or 1)).astype(int).tolist())

    def noted(self, design: Design) -> Design:
        """The design with the counters that experiments need, and the same bots."""
        if design not in self._noted:
            self._noted[design] = replace(design, intervention=self.intervention)
        return self._noted[design]

    def planned(self, design: Design, experiments: Sequence[Experiment]) -> Planned:
        """The bans among them that a bot plans for."""
        bans = [each for each in experiments if each.mode == interventions.BAN and not each.is_for_all]
        exempt = self.listing.basic | self.listing.details
        judged = [ban for ban in bans if not exempt.issuperset(ban.entries) and self.replayed(ban) >= _OFTEN]
        return self._planner.planned(design, judged)

    def play(
        self,
        design: Design,
        experiments: Sequence[Experiment],
        seed: int,
        games: range,
        with_products: bool = False,
        plans: bool = True,
        ended: Iterable[Experiment] = (),
    ) -> Totals:
        session, noted, size = self._session, self.noted(design), self._batch_size
        session.prepare([noted])
        places, planned = OutcomeLayout.of(noted), self.planned(design, experiments) if plans else {}
        whole = Batch(
            places, self.outcome_measure, tuple(experiments), planned, self.ranks, self._rare_choices, with_products,
            seed, games, frozenset(ended),
        )  # fmt: skip
        batches = (replace(whole, games=games[at : at + size]) for at in range(0, len(games), size))
        session.progress.expect(len(games))
        start = time.perf_counter()
        with self._explaining(noted, seed):
            totals = functools.reduce(operator.add, self._each_totals(noted, batches))
        session.play_seconds += time.perf_counter() - start
        return totals

    def _each_totals(self, noted: Design, batches: Iterator[Batch]) -> Iterator[Totals]:
        session, waiting = self._session, deque[Callable[[], Totals]]()
        kernel = None if session.interpret else session.kernels(noted).tiers.scalar_kernel(noted)
        stop = session.stop if session.workers is session.threads else None
        while True:
            while len(waiting) < 3 * session.workers.slots and (batch := next(batches, None)):
                waiting.append(
                    session.workers.submit_task(functools.partial(batch.in_kernel, kernel, stop), session.stop)
                    if kernel
                    else functools.partial(batch.totals, MatchRunner(noted, batch.seed))
                )
            if not waiting:
                return
            totals = waiting.popleft()()
            session.games_played += totals.games + int(totals.played_again.sum())
            session.progress.advance(totals.games)
            yield totals

    def _runner(self, noted: Design, seed: int) -> Runner:
        if self._session.interpret:
            return MatchRunner(noted, seed)
        kernel = self._session.kernels(noted).tiers.scalar_kernel(noted)
        self._session.interruptibly(kernel.entries)
        return KernelRunner(kernel, noted.layout.words, seed, self._session.stop)

    @contextmanager
    def _explaining(self, noted: Design, seed: int) -> Iterator[None]:
        try:
            yield
        except InterventionFault as fault:
            message, controls = fault.cause, fault.controls
            if isinstance(message, int):
                message = str(
                    self._session.kernels(noted).explained(Fault(fault.number, message), noted, seed, controls)
                )
            if controls[interventions.MODE] != interventions.WATCH:
                entry = self.intervention.entries[controls[interventions.MARKS :].index(1)]
                must = "must" if controls[interventions.MODE] == interventions.FORCE else "may not"
                message += f" It happens when a player {must} choose {entry.name} for '{entry.choice}'."
            raise GameFault(message) from None
