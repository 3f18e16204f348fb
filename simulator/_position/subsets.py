"""Experiments on a choice of items, such as dice to keep: does their order matter, and what does a reroll wipe out?"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from simulator._machine.stepper_layout import FAULT, FIRST_FACES, FLAGS, LAST_FACES, LOOK, Registers, Stop
from simulator._position import layout
from simulator._position.compiled import CompiledPosition
from simulator._position.feature import Feature
from simulator._position.features import THROWN
from simulator._position.layout import Trait

FEWEST_CASES = 8
_MOST_WORDS_TRIED, _STOPS_COMPARED = 300, 4


def _read_by(feature: Feature) -> Sequence[int]:
    """A working's own places are none of the position's."""
    firsts = [row.first_word for summary in feature.summaries for row in summary.rows]
    return firsts or ([-1] if feature.working else feature.places)


class SubsetExperiments:
    """The cases are positions at one site, each with an answer in its flags. A place is one of a position's words."""

    def __init__(self, cases: Sequence[CompiledPosition]) -> None:
        self._cases, self._game, self._site = cases, cases[0].game, cases[0].site
        self._state = np.arange(self._game.state.size) + self._game.state_word

    def findings(self) -> tuple[int, list[str], list[str]]:
        """Its traits, the features that do not matter, and those that a throw of loaded dice tells of."""
        game, ignores_order = self._game, self._ignores_order()
        bits = int(Trait.IGNORES_ORDER) if ignores_order else 0
        if 2 * sum(map(self._meets_dice_at_once, self._cases)) <= len(self._cases):
            return bits, [], []
        answer, holders, idle = game.answer_words[self._site.choice], self._holders(), set(self._overwritten())
        of_items = set[int]().union(*holders)
        if ignores_order:
            idle |= of_items | set(range(answer + layout.FIRST_FLAGS, answer + layout.SUBSET_WORDS))
            for flag, first in ((1, layout.CHOSEN), (0, layout.LEFT)):
                if all(holders) and self._are_lost(holders, flag):
                    idle |= set(range(answer + first, answer + first + layout.KINDS_OF_ITEM))
        frame = range(game.stepper.frame, game.stepper.frame + game.stepper.frame_words)
        idle |= {place + len(frame) for place in idle if place in frame}
        unseen = [feature.name for feature in game.features if idle.issuperset(_read_by(feature))]
        thrown = self._worked_out(of_items)
        return bits | Trait.REROLLS | (Trait.SCORES_A_THROW if thrown else 0), unseen, thrown

    def _look(self, case: CompiledPosition, flags: np.ndarray, draws: int) -> CompiledPosition:
        trial = case.copy()
        registers = trial.registers
        trial.flags[:], registers.viewer, registers.barred = flags, registers.asked, 0
        if draws:
            registers.loaded_dice, registers.draws_to_pass, registers.last_turn = LAST_FACES, draws, case.turns
        trial.advance(LOOK)
        return trial

    def _thrown(self, case: CompiledPosition, flags: np.ndarray) -> np.ndarray:
        return self._look(case, flags, layout.MOST_DRAWS_PASSED).words

    def _worked_out(self, of_items: set[int]) -> list[str]:
        """What the rules work out from the items after a throw, beside the items and the flags themselves."""
        features = [feature for feature in self._game.features if feature.name.startswith(THROWN)]
        shift, found = self._game.thrown_word - self._game.state_word, set[str]()
        for case in self._cases:
            places = [feature.places[case.registers.asked] - shift for feature in features]
            one, other = (self._thrown(case, flags)[places] for flags in (case.flags, 1 - case.flags))
            found.update(features[at].name for at in np.flatnonzero(one != other) if places[at] not in of_items)
        return sorted(name for name in found if not self._is_flag(self._game.by_name[name].places[0] - shift))

    def _is_flag(self, place: int) -> bool:
        held = [self._thrown(case, case.flags)[place] for case in self._cases]
        flags = np.array([case.words[FLAGS : FLAGS + layout.FLAGS_SEEN] for case in self._cases])
        return bool(np.equal(flags.T, held).all(axis=1).any())

    def _live_places(self, position: CompiledPosition) -> np.ndarray:
        site, frame = position.site, self._game.stepper.frame
        places: list[ArrayLike] = [
            np.delete(self._state, sorted(site.dead_words)),
            [frame + local.slot for local in site.live if local.is_whole and local.first_word is None],
            *(np.arange(position.frame[local.slot]) + (local.first_word or 0) for local in site.lists),
        ]
        return np.concatenate(places).astype(int)

    def _play(self, case: CompiledPosition, changes: Mapping[int, int], stops: int = 1) -> list[list[int]]:
        """The site and what is live there, at the next stops."""
        trial, found = case.copy(), list[list[int]]()
        trial.words[list(changes)] = list(changes.values())
        while len(found) < stops and not trial.has_stopped and trial.turns == case.turns:
            trial.play_on()
            found.append([trial.registers.site, *trial.words[self._live_places(trial)].tolist()])
            trial.registers.answer, trial.flags[:] = 0, 1
        return found

    def _ignores_order(self) -> bool:
        """With dice that all fall alike, choosing one of two equal items must be as choosing the other."""
        agreed, loaded = 0, {Registers.loaded_dice: FIRST_FACES}
        for case in self._cases:
            chosen, left = np.flatnonzero(case.flags), np.flatnonzero(case.flags == 0)
            for first, second in np.argwhere(case.items[chosen, None] == case.items[left])[:1]:
                swap = {FLAGS + chosen[first]: 0, FLAGS + left[second]: 1}
                one, other = (self._play(case, changes, _STOPS_COMPARED) for changes in (loaded, loaded | swap))
                if one[-1][0] == FAULT or list(map(sorted, one)) != list(map(sorted, other)):
                    return False
                agreed += 1
        return agreed >= FEWEST_CASES // 2

    def _meets_dice_at_once(self, case: CompiledPosition) -> bool:
        """Before the rules have done more with the answer than to note it."""
        states = []
        for flags in (case.flags, 1 - case.flags):
            trial = self._look(case, flags, draws=0)
            if trial.site.kind is not Stop.DRAW or self._site.choice in trial.site.carries:
                return trial.site.kind is Stop.DRAW
            states.append(trial.words[self._state])
        return np.array_equal(states[0][states[0] != states[1]], case.flags)

    def _holders(self) -> list[set[int]]:
        """For each item, the places that hold it."""
        holders: list[set[int]] = []
        for index in range(max(len(case.items) for case in self._cases)):
            cases = [case for case in self._cases if index < len(case.items)]
            candidates = []
            for case in cases:
                places = self._live_places(case)
                candidates.append(set(places[case.words[places] == case.items[index]].tolist()))
            is_varied = len({case.items[index] for case in cases}) > 1
            holders.append(set.intersection(*candidates) if is_varied else set())
        return holders

    def _are_lost(self, holders: Sequence[set[int]], flag: int) -> bool:
        """Whether it makes no difference what the items with this flag were."""
        for case, other in zip(self._cases, self._cases[1:], strict=False):
            indices = (at for at in range(min(len(case.items), len(other.items))) if case.flags[at] == flag)
            changes = {place: other.items[at] for at in indices for place in holders[at]}
            if self._play(case, {}) != self._play(case, changes):
                return False
        return True

    def _overwritten(self) -> Iterator[int]:
        """Places of the state that make no difference. Each is tried with values that it had in other cases."""
        states = np.array([case.words[self._state] for case in self._cases])
        outcomes = [self._play(case, {}) for case in self._cases]
        for word in np.flatnonzero(np.ptp(states, axis=0))[:_MOST_WORDS_TRIED]:
            place, values = int(self._state[word]), np.unique(states[:, word])
            others = values[(np.searchsorted(values, states[:, word]) + 1) % len(values)]
            trials = zip(self._cases, others, outcomes, strict=True)
            if all(self._play(case, {place: value}) == outcome for case, value, outcome in trials):
                yield place
