"""Checks a learned bot from outside, at each of its questions in a game that plain Python plays."""

from contextlib import nullcontext

import numpy as np

from simulator._engine.audit.lockstep import _without_leftovers
from simulator._engine.match import Match
from simulator._machine import layout
from simulator._model.declarations import Subset
from simulator._model.learned import Learned
from simulator._model.state import Purpose


class Inspected(Match):
    """The bot's copy of the game must be Python's, and it must think alike under other dice and other secrets."""

    inspected = dealt_again = 0

    def _watched(self):
        return nullcontext()

    def consult(self, choice, options, player):
        answer = super().consult(choice, options, player)
        if isinstance(self.design.line_up[player.index], Learned):
            self.inspected += 1
            self.compare_states()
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
        self.deal_again(seat)
        search.decisions -= bool(worths)
        self.follower.think(len(options))
        again = self.follower.worths(range(len(options)), is_subset)
        words[:], search.memory[:] = kept
        if not is_subset or len(options) <= 8:  # Or else luck steers its search.
            assert sorted(map(repr, again)) == sorted(map(repr, worths)), (worths, again)

    def deal_again(self, seat):
        """Passes each number that the seat has not seen on to the next such place for its kind of thing."""
        position, layout, kinds = self.follower.position, self.design.layout, {}
        unseen = np.flatnonzero(~position.known_to(seat) & position.game.state.in_use(position.state))
        for word in unseen:
            leaf = layout.cell_at(word).leaf
            kinds.setdefault(getattr(leaf.number, "_table", "") or leaf.path, []).append(word)
        for words in kinds.values():
            position.state[words] = np.roll(position.state[words], 1)
        self.dealt_again += len(unseen)
