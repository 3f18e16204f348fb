"""From the totals of experiments to each option's figures, and its verdict."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from simulator._engine.experiments import Experiment, Totals
from simulator._machine.layout import WHOLE_WIN
from simulator._metrics import intervals
from simulator._metrics.figures import FEW_GAMES, Figure, Offer, Unit, group_by
from simulator._metrics.options import (
    FORCED,
    INSISTED_RATE,
    OFFER_ROUND_MEAN,
    OFFERED_RATE,
    PICK_RATE,
    PICK_ROUND_MEAN,
    PICKS_MEAN,
    WORTH,
)
from simulator._model import interventions
from simulator._model.menus import Entry

_STEP = 0.05  # A worth that matters: in wins, or as a part of the score or length.
_STEP_OF_SHARE = 0.175  # Where a player seldom wins, this part of their wins matters already.
_DOMINANT_STEPS, _AHEAD = 1.6, 1.5  # A dominant option is worth so many steps, and so many times the typical one.
_SELDOM, _OFTEN = 0.1, 0.4  # Shares of players who get an offer. A rarer option can do less, and is judged so.
_SHUNNED = 0.55  # An option is shunned below this part of the median option's picks.
_COLLAPSE = 0.1  # An option may be required if a ban leaves a player only this part of the usual wins.


class OptionVerdict(StrEnum):
    """The values are those of the column `verdict`."""

    DOMINANT = "dominant"
    TRAP = "trap"
    UNUSED = "unused"
    UNCLEAR = "cannot tell"
    USEFUL = "useful"
    REQUIRED = "required"


FLAWS = (OptionVerdict.DOMINANT, OptionVerdict.TRAP, OptionVerdict.UNUSED)


@dataclass(frozen=True)
class TestedOption:
    """One option. Its worth and forced are None if they were not asked for."""

    number: int
    entry: Entry
    offered: Figure
    picked: Figure
    worth: Figure | None
    forced: Figure | None
    more: list[Figure]
    stalls: bool  # Whether games stop finishing once one player may not take it.
    verdict: OptionVerdict

    @property
    def figures(self) -> list[Figure]:
        return [figure for figure in (self.offered, self.picked, self.worth, self.forced, *self.more) if figure]


class ExperimentResults:
    """Figures from the totals of experiments. The intervals of worth and forced hold for all options at once."""

    def __init__(
        self, totals: Totals, experiments: Sequence[Experiment], entries: dict[int, Entry], unit: Unit, seats: int
    ) -> None:
        self.totals, self.unit, self._seats = totals, unit, seats
        self._places = {experiment: at for at, experiment in enumerate(experiments)}
        self._entries, self._scale = _worth_a_line(entries, totals), WHOLE_WIN if unit is Unit.WINS else 1

    @property
    def usual(self) -> float:
        """A player's outcome as the game is."""
        return float(self.totals.outcome[1]) / self.totals.games / self._scale

    @property
    def step(self) -> float:
        if self.unit is Unit.WINS:
            return min(_STEP, max(_STEP_OF_SHARE * self.usual, _STEP / 5))
        _, variance = _mean_and_variance(self.totals.outcome, self.totals.games)
        return _STEP * max(abs(self.usual), variance**0.5, 1)

    def change(self, experiment: Experiment, metric: str, offer: Offer, comparisons: int) -> Figure | None:
        """What an experiment does to the player's outcome. For a ban it is the loss."""
        if experiment not in self._places:
            return None
        games, scale = self.totals.games, -self._scale if experiment.mode == interventions.BAN else self._scale
        mean, variance = _mean_and_variance(self.totals.change[:, self._places[experiment]], games)
        value = mean / scale + 0.0
        if games < 2:
            return Figure(metric, None, value, None, None, games, offer=offer)
        size = 1 if self.unit is Unit.WINS else self.step / _STEP  # How large an unseen difference may be.
        half = intervals.half_width(variance / scale**2 / (games - 1), games, max(comparisons, 1), size)
        most = 1 if self.unit is Unit.WINS else np.inf
        return Figure(metric, None, value, max(value - half, -most), min(value + half, most), games, offer=offer)

    def tested(self, is_needed: Callable[[int], bool]) -> list[TestedOption]:
        """`is_needed` says whether an entry's ban for all players leaves games without a result."""
        found = [self._unjudged(number, entry, is_needed) for number, entry in self._entries.items()]
        by_choice = group_by(found, lambda option: option.entry.choice)
        return [
            replace(option, verdict=_verdict_on(option, by_choice[option.entry.choice], self.step)) for option in found
        ]

    def _unjudged(self, number: int, entry: Entry, is_needed: Callable[[int], bool]) -> TestedOption:
        totals, games, offer = self.totals, self.totals.games, Offer(entry.choice, entry.name, self.unit, entry.table)
        ban, force = Experiment(interventions.BAN, (number,)), Experiment(interventions.FORCE, (number,))
        offered = self._share(OFFERED_RATE, totals.offered[:, number], offer)
        picked = self._share(PICK_RATE, totals.picked[:, number], offer)
        worth = self.change(ban, WORTH, offer, len(self._entries))
        forced = self.change(force, FORCED, offer, len(self._entries))
        picks, offers, firsts = (
            totals.of_focal_seat[:, at, number]
            for at in (interventions.PICKS, interventions.FIRST_OFFER, interventions.FIRST_PICK)
        )
        more = [
            _count(PICKS_MEAN, picks, games, offer),
            _count(OFFER_ROUND_MEAN, offers, int(offers[0]), offer),
            _count(PICK_ROUND_MEAN, firsts, int(firsts[0]), offer),
        ]
        stalled = int(totals.stalled[self._places[ban]]) if worth else 0
        if worth and (share := int(totals.at_random[self._places[ban]]) / games):
            more.append(Figure(INSISTED_RATE, None, share, *intervals.rate(share, games), games, offer=offer))
        put = totals.of_all_seats[interventions.PUT, entry.first]
        offered_in, alone = (totals.of_all_seats[at, number] for at in (interventions.OFFERS, interventions.ALONE))
        is_fallback = entry.is_a_pass or bool(alone and (offered_in == put or picked.value == 1))
        collapses = worth is not None and worth.known_value > (1 - _COLLAPSE) * self.usual and self.unit is Unit.WINS
        is_required = picked.value and (is_fallback or ((collapses or 2 * stalled > games) and is_needed(number)))
        verdict = OptionVerdict.REQUIRED if is_required else OptionVerdict.UNCLEAR
        return TestedOption(number, entry, offered, picked, worth, forced, more, 100 * stalled > games, verdict)

    def _share(self, metric: str, moments: np.ndarray, offer: Offer) -> Figure:
        games = self.totals.games
        mean, variance = _mean_and_variance(moments, games)
        return replace(intervals.share(metric, mean / self._seats, games, variance / self._seats**2), offer=offer)


def _mean_and_variance(moments: np.ndarray, games: int) -> tuple[float, float]:
    mean = float(moments[1]) / games
    return mean, max(float(moments[2]) / games - mean * mean, 0)


def _count(metric: str, moments: np.ndarray, games: int, offer: Offer) -> Figure:
    if not games:
        return Figure(metric, None, None, None, None, 0, offer=offer)
    mean, variance = _mean_and_variance(moments, games)
    return Figure(metric, None, mean, *intervals.count(mean, variance, games), games, offer=offer)


def _worth_a_line(entries: dict[int, Entry], totals: Totals) -> dict[int, Entry]:
    """Those that were offered; and once each, the rows and enums' members that no choice has offered."""
    lines = {number: entry for number, entry in entries.items() if totals.offered[0, number]}
    names = {(entry.table, entry.name) for entry in lines.values()}
    for number, entry in entries.items():
        if entry.is_declared and (entry.table, entry.name) not in names:
            lines[number] = entry
            names.add((entry.table, entry.name))
    return dict(sorted(lines.items()))


def typical_worth(option: TestedOption, of_its_choice: Sequence[TestedOption]) -> float:
    """The median worth of the other options that get taken. A required one counts only if there is no other."""
    others = [other for other in of_its_choice if other is not option]
    peers = others if len(others) == 1 else [other for other in others if other.verdict is not OptionVerdict.REQUIRED]
    return statistics.median([peer.worth.known_value for peer in peers if peer.worth and peer.picked.value] or [0])


def _is_seldom_taken(option: TestedOption, peers: Sequence[TestedOption]) -> bool:
    """Where a player gets one of twenty options, each is taken seldom. So it must also be far below the others."""
    offered, picked = option.offered, option.picked
    uptakes = [peer.picked.known_value / peer.offered.known_value for peer in peers if peer.offered.value]
    if not offered.value or (not picked.value and offered.lowest > 1 / 2):
        return True
    usual_offers = statistics.median(peer.offered.known_value for peer in peers)
    is_out_of_reach = option.entry.is_declared and offered.highest < _SELDOM * usual_offers
    return is_out_of_reach or picked.highest < min(_SELDOM, statistics.mean(uptakes) / 5) * offered.known_value


def _verdict_on(option: TestedOption, of_its_choice: Sequence[TestedOption], step: float) -> OptionVerdict:
    worth, forced, offered = option.worth, option.forced, option.offered.known_value
    if option.verdict is OptionVerdict.REQUIRED or not (worth and forced and (worth.games or 0) >= FEW_GAMES):
        return option.verdict
    typical = typical_worth(option, of_its_choice)
    line = _DOMINANT_STEPS * step * min(max(offered, _SELDOM) / _OFTEN, 1)
    high_mark, low_mark = max(line, _AHEAD * typical + line / 3), min(typical, 0) - line / 4
    if worth.known_value >= high_mark and worth.lowest > max(line / 2, _AHEAD * typical):
        return OptionVerdict.DOMINANT
    if worth.known_value <= low_mark and worth.highest < min(typical, 0) - line / 8:
        return OptionVerdict.TRAP
    is_seldom = _is_seldom_taken(option, of_its_choice)
    # Coins are worth nothing at the end, so even a far too dear card is bought now and then.
    usual_picks = statistics.median(peer.picked.known_value for peer in of_its_choice)
    is_shunned = (
        option.entry.is_named and option.picked.highest < _SHUNNED * usual_picks and worth.lowest < max(typical, 0)
    )
    if (is_seldom or is_shunned) and offered > _SELDOM and forced.highest < -step * offered:
        return OptionVerdict.TRAP
    if is_seldom:
        return OptionVerdict.UNUSED
    is_clear = worth.highest < high_mark + line / 4 and worth.lowest > low_mark - line / 4
    return OptionVerdict.USEFUL if is_clear else OptionVerdict.UNCLEAR


def worth_of(option: TestedOption) -> Figure:
    assert option.worth
    return option.worth


def _harm(option: TestedOption) -> float:
    assert option.forced
    return worth_of(option).known_value if worth_of(option).highest < 0 else option.forced.known_value


def ranked(options: Sequence[TestedOption]) -> list[TestedOption]:
    """The flawed ones first, the worst of each kind leading, and cards before other options. Then by worth."""

    def place(option: TestedOption) -> tuple[int, bool, float]:
        sizes = {OptionVerdict.TRAP: _harm(option), OptionVerdict.UNUSED: option.picked.known_value}
        kind = (
            FLAWS.index(option.verdict) if option.verdict in FLAWS else 3 + (option.verdict is OptionVerdict.REQUIRED)
        )
        return kind, kind < 3 and not option.entry.table, sizes.get(option.verdict, -worth_of(option).known_value)

    return sorted(options, key=place)
