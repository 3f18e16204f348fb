"""A design's rules, compiled for positions. Only data, so that it can travel to a cluster."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from simulator._compiler.program import NotCompiled, Stepper
from simulator._machine.stepper_layout import Stop
from simulator._machine.structs import STRIDE, in_strides
from simulator._model.design import Design
from simulator._model.schema import ITEM
from simulator._position.feature import Feature
from simulator._position.features import LOCAL, FeatureList
from simulator._position.layout import (
    SIGHT_HEAD,
    FamilyRow,
    ListRow,
    PlaceRow,
    Sides,
    SiteRow,
    Trait,
)
from simulator._position.state_map import StateMap

__all__ = ["USUAL_LIMIT", "CompiledGame", "NotCompiled", "Traits"]
USUAL_LIMIT = 10_000


@dataclass(frozen=True)
class Traits:
    """What experiments have shown of a game's questions, by site."""

    bits: dict[int, int] = field(default_factory=dict)  # Of Trait.
    unseen: dict[int, list[str]] = field(default_factory=dict)  # The features that do not matter there,
    thrown: dict[int, list[str]] = field(default_factory=dict)  # and those that a throw of loaded dice tells of.
    marks: dict[str, list[int]] = field(default_factory=dict)  # By board: what each seat writes on its squares.

    def include(self, trait: Trait) -> bool:
        return any(bits & trait for bits in self.bits.values())


@dataclass(frozen=True, eq=False)
class CompiledGame:
    stepper: Stepper
    state: StateMap
    players: int
    sides: Sides
    has_score: bool
    plays_for_score: bool
    has_roles: bool
    is_cooperative: bool
    lowest_score_wins: bool
    most_turns: int  # Never below the usual limit, so that a lower one does not change what is learned.
    features: list[Feature]
    is_partly_seen: bool  # The state is too large for all of it to be features.
    cells: np.ndarray  # What is printed on the cards.
    families: list[FamilyRow]  # Of the cards that are shuffled.
    # Places among a position's words.
    answer_words: list[int]  # By choice.
    state_word: int
    thrown_word: int
    unseen_word: int
    turned_up_word: int
    recent_word: int
    recent_words: int  # For one answer.
    words: int
    worked_words: int  # In a seat's sight.

    @classmethod
    def of(cls, design: Design, stops_at_draws: bool = False) -> "CompiledGame":
        """Unless they stop at draws, its positions leave those to the dice, which is faster."""
        from simulator._compiler.tracing import trace_stepper

        stepper, game = trace_stepper(design, stops_at_draws), design.game
        state_word = -(-stepper.work_words // 8) * 8
        features = FeatureList(design, stepper, state_word, state_word + max(stepper.state_end, stepper.sections_end))
        plays_for_score = game.plays_for == "score"
        sides = Sides.TEAMS if game._features_.team else Sides.OWN_SCORES if plays_for_score else Sides.RIVALS
        return cls(
            stepper=stepper,
            state=StateMap.of(design, stepper.read_events),
            players=design.players,
            sides=sides if design.plan.has_opponents else Sides.TOGETHER,
            has_score=game._has_score,
            plays_for_score=plays_for_score,
            has_roles=bool(game._features_.role),
            is_cooperative=game.cooperative,
            lowest_score_wins=game.lowest_score_wins,
            most_turns=max(design.max_turns, USUAL_LIMIT),
            features=features.all,
            is_partly_seen=features.is_partial,
            cells=np.array([*features.cards.cells, 0], np.int64),
            families=list(features.cards.shuffled.values()),
            answer_words=features.answer_words,
            state_word=state_word,
            thrown_word=features.thrown,
            unseen_word=features.cards.unseen,
            turned_up_word=features.cards.turned_up,
            recent_word=features.recent,
            recent_words=features.recent_words,
            words=features.end + STRIDE,
            worked_words=features.worked_words,
        )

    @property
    def code_hash(self) -> str:
        return self.stepper.code

    @property
    def has_private_secrets(self) -> bool:
        """One rival may know what another must guess."""
        return self.sides is not Sides.TOGETHER and any(choice.is_sealed for choice in self.stepper.choices)

    @property
    def has_secrets(self) -> bool:
        return self.stepper.has_hidden or any(choice.is_sealed for choice in self.stepper.choices)

    @property
    def has_dice(self) -> bool:
        """After its set-up."""
        return any(site.kind is Stop.DRAW for site in self.stepper.sites)

    @property
    def site_count(self) -> int:
        return len(self.stepper.sites)

    @cached_property
    def rules_hash(self) -> str:
        """Of the code, the rules' values and the number of players."""
        parts = [self.code_hash.encode(), self.stepper.data.tobytes(), f"{self.players} {self.sides}".encode()]
        parts += [b"for the score"] if self.plays_for_score else []
        return hashlib.sha256(b"".join(parts)).hexdigest()[:32]

    @cached_property
    def names_hash(self) -> str:
        return hashlib.sha256("\n".join([*self.by_name, *self.views]).encode()).hexdigest()[:32]

    @cached_property
    def by_name(self) -> dict[str, Feature]:
        return {feature.name: feature for feature in self.features}

    @cached_property
    def views(self) -> list[str]:
        """Their names: each site as a look ahead reaches it, and then as a question whose answer is only shown."""
        names = [site.name for site in self.stepper.sites]
        return [*names, *(f"at {name}" for name in names)]

    @cached_property
    def local_names(self) -> Mapping[int, str]:
        """By the number of the instruction that makes the local."""
        return {local.number: LOCAL + local.name for local in self.stepper.locals}

    @property
    def saved_words(self) -> int:
        """How many it may take to save a position before a look ahead."""
        return (
            self.stepper.sections_end
            + self.stepper.state_end
            + sum(local.capacity + STRIDE for local in self.stepper.locals)
        )

    @cached_property
    def sight_words(self) -> int:
        """For any observer. At worst each feature has a block to itself, and is worked out into one more word."""
        summaries = {summary for feature in self.features for summary in feature.summaries}
        items = sum(summary.room for summary in summaries)
        return SIGHT_HEAD + self.worked_words + items + (STRIDE + 1) * in_strides(len(self.features))

    @property
    def usual_words(self) -> int:
        """Of a position, without its heaps, which are nearly empty."""
        return self.words - (self.stepper.state_end - self.stepper.state_words)

    @cached_property
    def tables(self) -> tuple[np.ndarray, np.ndarray]:
        """Of SiteRow and ListRow."""
        sites, lists = [], [ListRow(0, 0)]
        for site in self.stepper.sites:
            is_question, first = site.kind is Stop.QUESTION, len(lists)
            lists += [ListRow(local.first_word or 0, local.slot) for local in site.lists]
            is_subset = is_question and self.stepper.choices[site.choice].is_subset
            carries = sum({1 << min(choice, 62) for choice in site.carries})
            answer = self.answer_words[site.choice] if is_question else 0
            secrets = site.mask, site.answer_mask
            has_rows = is_question and self.stepper.choices[site.choice].has_rows
            sites.append(
                SiteRow(site.kind, site.choice, is_subset, has_rows, *secrets, carries, answer, first, len(lists))
            )
        return np.array(sites, np.int64), np.array(lists, np.int64)

    @cached_property
    def places_of_cards(self) -> np.ndarray:
        """Of PlaceRow."""
        rows = []
        for path, followed in self.stepper.seeing.followed.items():
            block = self.state.blocks[path]
            size = max(block.shape[-1], 1) if path[-1] == ITEM else 1
            for at, owner in enumerate(self.state.owners[block.words][::size].tolist()):
                height = self.state.word(block.heights) + at if block.heights else -1
                rows.append(PlaceRow(followed.first_word + at * size, size, height, owner))
        return np.array(rows, np.int64)
