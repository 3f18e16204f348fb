"""The verdict of a tournament."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from simulator._analysis.verdicts import NOTICEABLE_RATE
from simulator._metrics import intervals
from simulator._metrics.figures import Figure, by_value, of_metric
from simulator._metrics.length import TURNS_MEAN
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import TEAM_WIN_RATE, WIN_RATE
from simulator._model.game import Game

_SOME_EDGE, _LARGE_EDGE = 0.07, 0.2  # Above the fair share, against random players.


class ChoicesMatter(Enum):
    HARDLY = auto()
    NONE_BEATS_RANDOM = auto()
    UNCLEAR = auto()
    A_LITTLE = auto()
    CLEARLY = auto()
    OVER_RANDOM_PLAY = auto()  # By much, but random play may just throw the game away.
    A_LOT = auto()


@dataclass(frozen=True)
class HeadToHead:
    """One player against a table of another strategy."""

    outcome: Figure  # Its win rate, or its score if that is played for. Labelled with `strategy` and `opponent`.
    edge: Figure  # Over `par`, and signed so that more is better.
    par: float  # An equal part of the games that anybody wins, or the opponent's score against itself.
    whole: float  # The edge that counts as much as all the wins.

    @property
    def relative_edge(self) -> Figure:
        return self.edge.scaled(1 / self.whole)


@dataclass(frozen=True)
class Standings:
    """Where strategies play against each other. The lists name the best one's rivals."""

    best: str
    meetings: dict[str, HeadToHead]  # The best one's, by opponent.
    loses_to: list[str]
    level_with: list[str]  # Those that neither clearly beat it nor clearly lose.
    sound: list[str]  # Those that clearly beat random play.

    @property
    def clearest_win(self) -> HeadToHead | None:
        """Over a rival who does not throw the game away."""
        meetings = (self.meetings[name] for name in self.sound if name in self.meetings)
        return max(meetings, key=lambda meeting: meeting.edge.known_value, default=None)

    @property
    def closest(self) -> HeadToHead:
        others = (meeting for opponent, meeting in self.meetings.items() if opponent != self.best)
        return min(others, key=lambda meeting: meeting.edge.known_value)

    @property
    def is_narrow(self) -> bool:
        return self.closest.relative_edge.highest < NOTICEABLE_RATE

    @property
    def choices_matter(self) -> ChoicesMatter | None:
        """None if no random players took part."""
        if "random" not in self.meetings:
            return None
        if self.best == "random":  # Against itself it says nothing.
            edges = [intervals.among(meeting.relative_edge, len(self.meetings)) for meeting in self.meetings.values()]
            is_level = all(edge.lowest > -NOTICEABLE_RATE and edge.highest < NOTICEABLE_RATE for edge in edges)
            return ChoicesMatter.HARDLY if is_level else ChoicesMatter.NONE_BEATS_RANDOM
        edge = intervals.among(self.meetings["random"].relative_edge, len(self.meetings))
        if edge.highest < NOTICEABLE_RATE:
            return ChoicesMatter.HARDLY
        if edge.lowest <= 0:
            return ChoicesMatter.UNCLEAR
        if edge.lowest > _LARGE_EDGE:
            is_shown = self.clearest_win and self.clearest_win.relative_edge.lowest > _SOME_EDGE
            return ChoicesMatter.A_LOT if is_shown else ChoicesMatter.OVER_RANDOM_PLAY
        return ChoicesMatter.CLEARLY if edge.highest > _SOME_EDGE else ChoicesMatter.A_LITTLE


def standings_of(meetings: Sequence[HeadToHead], names: list[str]) -> Standings | None:
    """The best strategy is the one that beats the most others; among equals, the one that does best in all."""
    if not any(meeting.outcome.has_enough_games for meeting in meetings):
        return None
    met: dict[str, dict[str, HeadToHead]] = {name: {} for name in names}
    for meeting in meetings:
        met[str(meeting.outcome.labels["strategy"])][str(meeting.outcome.labels["opponent"])] = meeting

    def beats(name: str, other: str) -> bool:
        """Whether it wins both ways: alone at a table of the other, and as the table."""
        if other not in met[name] or name not in met[other]:
            return False
        ahead, behind = (
            intervals.among(meeting.edge, len(names) - 1) for meeting in (met[name][other], met[other][name])
        )
        return ahead.lowest > 0 > behind.highest

    def merit(name: str) -> tuple[int, float]:
        edges = (meeting.edge.known_value for meeting in met[name].values())
        return sum(beats(name, other) for other in names), sum(edges)

    best = max((name for name in names if met[name]), key=merit)
    rivals = [other for other in names if other != best and not beats(best, other)]
    loses_to = [other for other in rivals if beats(other, best)]
    sound = [other for other in names if other != best and "random" in met and beats(other, "random")]
    return Standings(best, met[best], loses_to, [other for other in rivals if other not in loses_to], sound)


@dataclass(frozen=True)
class Ranking:
    """Where each strategy plays alone. One figure for each, the best first."""

    best: Figure
    others: list[Figure]

    @property
    def is_clear(self) -> bool:
        best, second = (intervals.among(figure, len(self.others)) for figure in (self.best, self.others[0]))
        return best.lowest > second.highest or best.highest < second.lowest


def ranking_of(figures: Sequence[Figure], game: type[Game]) -> Ranking | None:
    """The best strategy wins most often; if all always win, it scores best or ends soonest.

    In a game that is played for the score, only that counts.
    """
    sound = [figure for figure in figures if figure.has_enough_games and figure.seat in (None, 1)]
    compared, lower_is_better = of_metric(sound, WIN_RATE, TEAM_WIN_RATE), False
    if not compared:
        return None
    if game.plays_for == "score" or all(rate.value == 1 for rate in compared):
        scores = of_metric(sound, SCORE_MEAN)
        compared, lower_is_better = (scores, game.lowest_score_wins) if scores else (of_metric(sound, TURNS_MEAN), True)
    best, *others = sorted(compared, key=by_value, reverse=not lower_is_better)
    return Ranking(best, others)
