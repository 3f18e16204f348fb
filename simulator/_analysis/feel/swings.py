"""Which events move the chances most. A turn's swing is the largest change that it brings to any seat's chance."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from simulator._bots.win_chances.estimator import Estimates
from simulator._bots.win_chances.transcripts import Transcripts
from simulator._metrics.feel import EVENT_GAIN, EVENT_SWING, SWING_MEAN
from simulator._metrics.figures import FEW_GAMES, Figure
from simulator._metrics.ratios import Ratio
from simulator._model.design import Design

_MOST_EVENTS = 40
_SAME_MOMENT = 0.8  # The part of an event's turns that another has too, for it to be no moment of its own.
_STANDS_OUT, _RAREST = 1.3, 0.05  # Times the usual swing; and the share of games that have it.


class Moment(NamedTuple):
    event: str
    swing: Figure
    gain: Figure  # Of the player who has it.
    stands_out: bool


def event_words(design: Design) -> dict[str, list[int]]:
    """Where the state counts each seat's events. Those of the mechanics come first."""
    found = defaultdict[str, list[int]](list)
    for cell in design.layout.event_cells():
        if cell.seat:
            found[cell.name].append(cell.word)
    firsts = [mechanic.event for mechanic in design.game.mechanics.values()]
    return dict(sorted(found.items(), key=lambda event: event[0] not in firsts)[:_MOST_EVENTS])


class Swings:
    """Adds up batches of games, whose states are those of `words`."""

    def __init__(self, design: Design) -> None:
        by_event = event_words(design)
        self.words = np.array(list(by_event.values()), np.int64).ravel()
        self._events, self._players = list(by_event), design.players
        self._mechanics = {mechanic.event for mechanic in design.game.mechanics.values()}
        self._usual = Ratio()
        self._swings, self._gains = ([Ratio() for _ in by_event] for _ in range(2))
        self._together = np.zeros((len(by_event), len(by_event)))  # Turns with both.

    def add(self, games: Transcripts, estimates: Estimates) -> None:
        chances, firsts = estimates.chances, games.last_rows - games.turns
        changes, events = (np.diff(each, axis=0, prepend=each[:1]) for each in (chances, estimates.states))
        changes[firsts], events[firsts] = 0, 0
        has = events.reshape(games.rows, len(self._events), self._players) != 0
        swings, happens = np.abs(changes).max(axis=1), has.any(axis=2)

        def by_game(amounts: np.ndarray) -> np.ndarray:
            return np.add.reduceat(amounts.astype(float), firsts)

        self._usual.add(by_game(swings), games.turns)
        for at in range(len(self._events)):
            self._swings[at].add(by_game(swings * happens[:, at]), by_game(happens[:, at]))
            self._gains[at].add(by_game((changes * has[:, at]).sum(axis=1)), by_game(has[:, at].sum(axis=1)))
        self._together += happens.T.astype(np.float32) @ happens.astype(np.float32)

    @property
    def usual(self) -> Figure:
        return self._usual.figure(SWING_MEAN)

    def moments(self) -> list[Moment]:
        """The largest swing first: the events that stand out, and those of the mechanics."""
        usual, kept = self.usual, list[int]()
        met = [
            at for at, ratio in enumerate(self._swings) if ratio.games >= max(FEW_GAMES, _RAREST * self._usual.games)
        ]
        found = {}
        for at in met:
            event = self._events[at]
            swing = self._swings[at].figure(EVENT_SWING.name(event=event))
            stands_out = swing.lowest > _STANDS_OUT * usual.known_value
            if stands_out or event in self._mechanics:
                gain = self._gains[at].figure(EVENT_GAIN.name(event=event), -1)
                found[at] = Moment(event, swing, gain, stands_out)
        for at in sorted(found, key=lambda at: (self._events[at] not in self._mechanics, -self._together[at, at])):
            is_a_part = any(self._together[at, other] >= _SAME_MOMENT * self._together[at, at] for other in kept)
            kept += [at] if self._events[at] in self._mechanics or not is_a_part else []
        return sorted((found[at] for at in kept), key=lambda moment: -moment.swing.known_value)
