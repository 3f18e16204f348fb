"""Checks a learned bot from outside, at each of its questions in a game that plain Python plays."""

from contextlib import nullcontext

import numpy as np

from simulator._engine.audit.lockstep import _without_leftovers
from simulator._engine.match import Match
from simulator._machine import layout
from simulator._model.declarations import Subset
from simulator._model.learned import Learned
from simulator._model.schema import HEIGHT, Owner
from simulator._model.state import Purpose


class Inspected(Match):
    """The bot's copy of the game must be Python's, and it must think alike under other dice and other secrets."""

    inspected = 0

    def _watched(self):
        return nullcontext()

    def consult(self, choice, options, player):
        answer = super().consult(choice, options, player)
        if isinstance(self.design.line_up[player.index], Learned):
            self.inspected += 1
            self.compare_states()
            if type(options) in (list, tuple, range):  # A hidden pile that is offered is no secret.
                self.try_other_secrets(options, isinstance(self.design.game._choices[choice], Subset), player.index)
        return answer

    @property
    def copy(self):
        return self.follower.position.state[: self.design.layout.words]

    def compare_states(self):
        layout, ours = self.design.layout, self.words()
        theirs = _without_leftovers(layout, self.copy)
        for leaf in layout.offsets:
            if leaf.purpose is Purpose.POSITION or leaf.is_event:
                assert ours[layout.span(leaf)].tolist() == theirs[layout.span(leaf)].tolist(), leaf.path

    def try_other_secrets(self, options, is_subset, seat):
        words, search = self.follower.position.words, self.follower.search
        worths, kept = self.follower.worths(range(len(options)), is_subset), (words.copy(), search.memory.copy())
        words[[layout.KEYS_LOW, layout.KEYS_HIGH]] = 12345, 678
        for leaf, shape in self.design.layout.shapes.items():
            if leaf.hidden and leaf.path[-1] != HEIGHT:
                secrets = self.copy[self.design.layout.span(leaf)].reshape(shape)
                others = np.delete(np.arange(shape[0]), seat) if leaf.owner is Owner.SEAT else ...
                secrets[others] = np.roll(secrets[others], 1)
        search.decisions -= bool(worths)
        self.follower.think(len(options))
        again = self.follower.worths(range(len(options)), is_subset)
        words[:], search.memory[:] = kept
        if not is_subset or len(options) <= 8:  # Or else luck steers its search.
            assert sorted(map(repr, again)) == sorted(map(repr, worths)), (worths, again)
