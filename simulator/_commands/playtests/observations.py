"""What can be seen of a game, alike for a logged one and a simulated one."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from simulator._commands.playtests.log import LoggedGame
from simulator._engine.records import records
from simulator._engine.session import Session
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.length import ROUNDS_MEAN, TURNS_MEAN
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import TEAM_WIN_RATE
from simulator._model.design import Design
from simulator._model.schema import PLAYER

TOP_SCORE = define("top_score_mean", Quantity.NUMBER, "best score in a game", "best score")
SCORE_GAP = define(
    "score_gap_mean", Quantity.NUMBER, "gap between the best score and the next", "gap to the second score"
)
FIRST_WINS = define("first_seat_win_rate", Quantity.SHARE, "share of wins of the first player", "first player wins")
LAST_WINS = define("last_seat_win_rate", Quantity.SHARE, "share of wins of the last player", "last player wins")
TIED = define("tie_rate", Quantity.SHARE, "share of games without a single winner", "no single winner")
WON = define("won_rate", Quantity.SHARE, "share of games that are won", "won")
AMOUNTS = (TURNS_MEAN, ROUNDS_MEAN, TOP_SCORE, SCORE_MEAN, SCORE_GAP)
_FEWEST_ALIKE = 100


class Seen(NamedTuple):
    metric: str
    who: str | None = None


def _of_scores(design: Design, scores: np.ndarray) -> dict[Seen, np.ndarray]:
    ranked = np.sort(scores, axis=1)[:, :: 1 if design.game.lowest_score_wins else -1]
    found = {Seen(TOP_SCORE): ranked[:, 0]}
    if design.plan.has_opponents:
        found |= {Seen(SCORE_MEAN): scores.mean(axis=1), Seen(SCORE_GAP): np.abs(ranked[:, 0] - ranked[:, 1])}
    return found


def _of_winners(design: Design, won: np.ndarray, roles: np.ndarray | None) -> dict[Seen, np.ndarray]:
    count = won.sum(axis=1)
    if not design.plan.has_opponents:
        return {Seen(WON): count > 0}
    shares = won if design.game._teams_ else won / np.maximum(count, 1)[:, None]
    found = {Seen(FIRST_WINS): shares[:, 0], **({Seen(LAST_WINS): shares[:, -1]} if design.players > 2 else {})}
    found |= {} if design.game._teams_ else {Seen(TIED): count != 1}
    for at, name in enumerate(design.role_names if roles is not None else ()):
        found[Seen(ROLE_WIN_RATE, name)] = (shares * (roles == at)).sum(axis=1).clip(max=1)
    return found


def seen_in(design: Design, game: LoggedGame) -> dict[Seen, float]:
    """`design` has its number of players."""
    found = _of_scores(design, np.array([game.scores])) if game.scores else {}
    if game.winners is not None:
        order = np.roll(range(game.players), -(game.first or 0))
        won, roles = np.isin(order, list(game.winners))[None], np.array([game.roles])[:, order] if game.roles else None
        unknown = {Seen(ROLE_WIN_RATE, name) for at, name in enumerate(design.role_names) if at not in game.roles}
        unknown |= {Seen(FIRST_WINS)} if game.first is None else set()
        unknown |= set() if game.is_in_order else {Seen(LAST_WINS)}
        found |= {seen: value for seen, value in _of_winners(design, won, roles).items() if seen not in unknown}
    told: dict[Seen, float | None] = {
        Seen(TURNS_MEAN): game.turns,
        Seen(ROUNDS_MEAN): game.rounds,
        Seen(TOP_SCORE): game.top_score,
    }
    if game.winner_count is not None and design.plan.has_opponents and not design.game._teams_:
        told[Seen(TIED)] = game.winner_count != 1
    for metric, names, winner in (
        (ROLE_WIN_RATE, design.role_names, game.winning_role),
        (TEAM_WIN_RATE, design.game._teams_, game.winning_team),
    ):
        told |= {Seen(metric, str(name)): at == winner for at, name in enumerate(names) if winner is not None}
    return {seen: float(value) for seen, value in told.items() if value is not None} | {
        seen: float(value[0]) for seen, value in found.items()
    }


@dataclass(frozen=True, eq=False)
class Simulated:
    """The finished games of one design."""

    design: Design
    seen: dict[Seen, np.ndarray]
    roles: np.ndarray | None  # By game and seat.

    @property
    def games(self) -> int:
        return len(self.seen[Seen(TURNS_MEAN)])

    @classmethod
    def of(cls, session: Session, design: Design, seed: int, games: int) -> Self:
        layout, features = design.layout, design.game._features_
        paths = [
            ("_over",),
            ("_turns",),
            ("_round",),
            *((*PLAYER, name) for name in ("_won", "_score", features.role, features.team) if name),
        ]
        spans = [layout.span(layout.schema.leaf(*path)) for path in paths]
        words = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        values = records(session, design, seed, np.arange(games), words).values
        columns = np.split(
            values[values[:, 0] != 0], np.cumsum([span.stop - span.start for span in spans[:-1]]), axis=1
        )
        _, turns, rounds, won, scores, *parties = columns
        roles = parties[0] if features.role else None
        seen = {Seen(TURNS_MEAN): turns[:, 0], Seen(ROUNDS_MEAN): rounds[:, 0], **_of_winners(design, won, roles)}
        seen |= _of_scores(design, scores) if design.game._has_score else {}
        seen |= {
            Seen(TEAM_WIN_RATE, str(name)): (won * (parties[-1] == at)).any(axis=1)
            for at, name in enumerate(design.game._teams_)
        }
        return cls(design, {each: column.astype(float) for each, column in seen.items()}, roles)

    def like(self, game: LoggedGame) -> tuple[np.ndarray, set[str]]:
        """The games with its roles, if there are enough; and the metrics that those cannot judge."""
        if game.roles and self.roles is not None:
            in_order = np.flatnonzero((self.roles == game.roles).all(axis=1))
            if game.is_in_order and len(in_order) >= _FEWEST_ALIKE:
                return in_order, set()
            alike = np.flatnonzero((np.sort(self.roles, axis=1) == sorted(game.roles)).all(axis=1))
            if len(alike) >= _FEWEST_ALIKE:
                return alike, {FIRST_WINS, LAST_WINS}
            return np.arange(self.games), {FIRST_WINS, LAST_WINS, ROLE_WIN_RATE}
        return np.arange(self.games), set()
