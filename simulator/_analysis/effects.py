"""Whether a change is real, and which of its differences make the headline."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from simulator._analysis.verdicts import NO_BOT_NOISE, NOTICEABLE_PART, RARE_EVENT, BotNoise, noticeable
from simulator._metrics import intervals
from simulator._metrics.estimators import unpaired_interval
from simulator._metrics.feel import FEEL_METRICS
from simulator._metrics.figures import Difference, Effect, Figure, known, of_metric
from simulator._metrics.length import TURNS_MEAN, UNFINISHED_RATE
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._metrics.places import MINUTES_OUT_MEAN
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import NO_WINNER_RATE, SEAT_GAP, SHARED_WIN_RATE, TEAM_WIN_RATE, WIN_RATE

OUTCOMES = (
    UNFINISHED_RATE, NO_WINNER_RATE, TURNS_MEAN, TEAM_WIN_RATE, ROLE_WIN_RATE, ROLE_GAP, WIN_RATE,
    SCORE_MEAN, SEAT_GAP, SHARED_WIN_RATE, MINUTES_OUT_MEAN,
)  # fmt: skip
_MANY = 0.1  # If the share of games without a winner changes by more, the seats' wins are not compared.
_STRONGEST_FIRST = (Effect.REAL, Effect.UNCLEAR, Effect.SMALL, Effect.NOISE)


def judged(
    differences: Sequence[Difference], variants: int = 1, bot_noise: BotNoise = NO_BOT_NOISE
) -> list[Difference]:
    """With their effects. Chance makes one of many differences look real, so each must stand out among them all."""
    comparisons = len(differences) * variants
    return [replace(each, effect=_effect(each, comparisons, bot_noise.get(each.metric, 0))) for each in differences]


def _stays_rare(difference: Difference) -> bool:
    """Whether it counts something that players would hardly ever see, with or without the change."""
    base = difference.base or 0
    return (
        difference.is_event and max(abs(base + end) for end in (0, difference.lowest, difference.highest)) < RARE_EVENT
    )


def _effect(difference: Difference, comparisons: int, bot_noise: float) -> Effect:
    if difference.base is None or difference.margin is None or not difference.has_enough_games:
        return Effect.UNCLEAR
    reach = max(-difference.lowest, difference.highest) + bot_noise
    is_surely_small = reach < noticeable(difference, difference.base) or _stays_rare(difference)
    cautious = intervals.among(difference, comparisons)
    if cautious.lowest - bot_noise <= 0 <= cautious.highest + bot_noise:
        return Effect.NOISE if is_surely_small else Effect.UNCLEAR
    return Effect.SMALL if is_surely_small else Effect.REAL


def unpaired(before: Iterable[Figure], after: Iterable[Figure]) -> list[Difference]:
    """The differences between designs that were not played on the same dice."""
    olds = {old.key: old for old in known(before)}
    pairs = ((olds[new.key], new) for new in known(after) if new.key in olds)
    return [
        Difference.between(old, new, *unpaired_interval(old, new), min(old.games or 0, new.games or 0))
        for old, new in pairs
    ]


def strongest(effects: Iterable[Effect | None]) -> Effect:
    found = set(effects)
    return next((effect for effect in _STRONGEST_FIRST if effect in found), Effect.NOISE)


@dataclass(frozen=True)
class Delta:
    """A difference, with the figures before and after the change."""

    difference: Difference
    before: Figure
    after: Figure

    @property
    def metric(self) -> str:
        return self.difference.metric

    @property
    def is_real(self) -> bool:
        return self.difference.effect is Effect.REAL

    @property
    def size(self) -> float:
        return abs(self.difference.known_value)

    @property
    def part(self) -> float:
        """The change as a part of the larger figure, from -1 to 1 unless the sign changes."""
        return self.difference.known_value / (max(abs(self.before.known_value), abs(self.after.known_value)) or 1)

    @property
    def growth(self) -> float:
        """`part`, counted away from 0: a loss grows as it falls."""
        return -self.part if self.before.known_value < 0 else self.part


def _roles_share_the_win(figures: Sequence[Figure]) -> bool:
    """As where all of a team's roles are in every game. A role's wins then only repeat the team's."""
    team = [figure.value for figure in of_metric(figures, TEAM_WIN_RATE) if figure.who is None]
    return bool(team) and all(role.value == team[0] for role in of_metric(figures, ROLE_WIN_RATE))


class Deltas:
    """All the deltas that one change of the design brings."""

    def __init__(
        self,
        before: Sequence[Figure],
        after: Sequence[Figure],
        differences: Sequence[Difference],
        has_sides: bool = False,
    ) -> None:
        left_out = {SEAT_GAP, SHARED_WIN_RATE} if has_sides else set()  # A side's win is no tie.
        if len(of_metric(before, WIN_RATE)) != len(of_metric(after, WIN_RATE)):  # Other player counts, other shares.
            left_out.add(WIN_RATE)
        no_winner = of_metric(differences, NO_WINNER_RATE)
        if any(each.effect is Effect.REAL and abs(each.known_value) > _MANY for each in no_winner):
            left_out |= {WIN_RATE, SEAT_GAP}  # Fewer wins in all make a smaller gap, and no fairer game.
        if any(figure.who is not None for figure in of_metric(before, TEAM_WIN_RATE)):
            left_out |= {WIN_RATE, SEAT_GAP}
        if _roles_share_the_win(before) and _roles_share_the_win(after):
            left_out |= {ROLE_WIN_RATE, ROLE_GAP}
        self._differences = [each for each in differences if each.is_event or each.metric not in left_out]
        olds, news = ({figure.key: figure for figure in figures} for figures in (before, after))
        self._all = [Delta(each, olds[each.key], news[each.key]) for each in known(self._differences)]

    def of(self, *metrics: str) -> list[Delta]:
        return [delta for delta in self._all if delta.metric in metrics]

    def largest(self, *metrics: str) -> Delta | None:
        """The largest delta among the seats, where a real one comes before any other."""
        return max(self.of(*metrics), key=lambda delta: (delta.is_real, round(delta.size, 9), delta.part), default=None)

    def effect_on(self, *metrics: str) -> Effect:
        return strongest(difference.effect for difference in of_metric(self._differences, *metrics))

    @property
    def outcomes(self) -> list[Delta]:
        """The real deltas in length and in who wins, one for each metric."""
        largest = (self.largest(metric) for metric in OUTCOMES)
        return [delta for delta in largest if delta and delta.is_real and not delta.after.is_event]

    @property
    def feel(self) -> list[Delta]:
        return [delta for delta in self.of(*FEEL_METRICS) if not delta.after.is_event]

    @property
    def changes_the_feel(self) -> bool:
        return any(delta.is_real for delta in self.feel)

    @property
    def events(self) -> list[Delta]:
        """The real deltas of the game's own events, the largest first, without those that only follow the length."""
        real = [delta for delta in self._event_deltas if delta.is_real]
        length = self.largest(TURNS_MEAN)
        expected = length.part if length and length.is_real else 0
        if expected:
            real = [delta for delta in real if abs(delta.growth - expected) > 2 * NOTICEABLE_PART]
        return sorted(real, key=lambda delta: -math.sqrt(delta.size) * abs(delta.growth - expected))

    def notable_events(self, is_absence: bool) -> list[Delta]:
        """The events worth a mention in brief: rare enough to decide a game, or changed by a third.

        That a missing mechanic never happens goes without saying.
        """
        events = [delta for delta in self.events if delta.after.value or not is_absence]
        return [delta for delta in events if (usual := abs(delta.before.known_value)) < 1 or delta.size >= usual / 3]

    def would_be_noticed(self, is_absence: bool) -> bool:
        return bool(self.outcomes or self.changes_the_feel or self.notable_events(is_absence))

    @property
    def is_in_doubt(self) -> bool:
        return Effect.UNCLEAR in (self.effect, self.effect_on(*OUTCOMES))

    @property
    def _event_deltas(self) -> list[Delta]:
        whole_table = (delta for delta in self._all if delta.after.is_event and delta.difference.seat is None)
        return [delta for delta in whole_table if delta.before.value or delta.after.value]

    @property
    def effect(self) -> Effect:
        return strongest([self.effect_on(*OUTCOMES), *(delta.difference.effect for delta in self._event_deltas)])

    @property
    def weight(self) -> tuple[float, float]:
        """For ranking changes: the largest real delta of an outcome, in noticeable steps, and then of an event."""
        steps = [delta.size / noticeable(delta.before, delta.before.known_value) for delta in self.outcomes]
        return max(steps, default=0), max((abs(delta.part) for delta in self.events), default=0)

    @property
    def finished_games(self) -> int:
        return min(difference.games or 0 for difference in of_metric(self._differences, *OUTCOMES))

    @property
    def is_same_design(self) -> bool:
        return all(delta.difference.low == delta.difference.high == 0 for delta in self.of(*OUTCOMES))

    @property
    def is_untested(self) -> bool:
        """Other rules, and not a figure differs: the players have never met what has changed."""
        return bool(self._all) and not self.is_same_design and not any(delta.size for delta in self._all)

    def affects_all_seats_alike(self, delta: Delta) -> bool:
        others = [other for other in self.of(delta.metric) if other is not delta]
        return bool(others) and all(other.is_real and other.part * delta.part > 0 for other in others)
