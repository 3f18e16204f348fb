"""A position in machine code. Its memory holds the rules' local variables too, so a copy goes on from anywhere."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np

from simulator._compiler.program import Site
from simulator._engine.chunks import aligned
from simulator._engine.stepping import ADVANCE
from simulator._errors import FairdiceError, place
from simulator._machine import layout, native, stepper_layout
from simulator._machine.stepper_layout import (
    END,
    FAULT,
    FLAGS,
    ITEMS,
    NEXT_TURN_ENTRY,
    PLAY,
    START_ENTRY,
    Registers,
    Stop,
)
from simulator._machine.structs import NULL, STRIDE, address_of
from simulator._model import chance
from simulator._position import state_map
from simulator._position.contract import Awaited, Draw, Position, Question, Step, check_step
from simulator._position.game import CompiledGame
from simulator._position.layout import CARD_WORDS, CARDS_FOLLOWED, SIGHT_HEAD, CardCounts, NativePosition, Observer

OptionKey = tuple[int, ...]  # The choice's number, and the numbers that the option is made of.


class CompiledPosition(Position):
    """A new one is blank, until `start` or machine code begins a game in it."""

    def __init__(self, game: CompiledGame) -> None:
        self.game, self.words = game, aligned(game.words, np.int64)
        self.registers = Registers.at(self.words)
        self.state, self.frame = self.words[game.state_word :], self.words[game.stepper.frame :]
        self._advance = native.kernel(game.stepper.text, False).advance

    def start(self, seed: int = 0, number: int = 0, last_turn: int | None = None) -> Self:
        key = chance.game_key(seed, number)
        self.words[[layout.KEYS_LOW, layout.KEYS_HIGH]] = key & chance.MASK_32, key >> 32
        self.registers.last_turn, self.registers.site = (
            self.game.most_turns if last_turn is None else last_turn,
            START_ENTRY,
        )
        self.play_on()
        return self

    # The contract.

    @property
    def awaits(self) -> Awaited:
        registers = self.registers
        if registers.site == FAULT:
            raise self.fault()
        if registers.site == END:
            return self.game.state.end(self.state)
        if self.site.kind is Stop.DRAW:
            return Draw.of_chance(registers.threshold - 1) if registers.threshold else Draw(registers.options)
        return self.question

    def copy(self) -> Self:
        twin = type(self)(self.game)
        heaps = self.game.state_word + self.game.stepper.state_words, self.game.state_word + self.game.stepper.state_end
        for span in (slice(heaps[0]), slice(heaps[1], None)):
            twin.words[span] = self.words[span]
        for span in self._heap_spans():
            twin.state[span] = self.state[span]
        start, shift = address_of(self.words), address_of(twin.words) - address_of(self.words)
        for slot in self.game.stepper.address_slots:
            twin.frame[slot] += shift if 0 <= self.frame[slot] - start < self.words.nbytes else 0
        return twin

    def _heap_spans(self) -> Iterator[slice]:
        """The words of the state's heaps that are in use."""
        for heap in self.game.stepper.heaps:
            places = int(self.state[heap.count_word])
            lengths = [places] if heap.lengths_word < 0 else self.state[heap.lengths_word :][:places].tolist()
            for at, length in enumerate(lengths):
                yield slice(first := heap.first_word + at * heap.stride, first + length)

    def step(self, step: Step) -> None:
        awaited = self.awaits
        check_step(awaited, step)
        if isinstance(step, Sequence):
            self.flags[:] = step
        elif isinstance(awaited, Draw):
            self.registers.outcome = 0 if step is None else 1 + awaited.drawn(step)
        else:
            self.registers.answer = step or 0
        self.play_on()

    def seen_by(self, seat: int) -> dict[str, int]:
        """With the rules' local variables, as in "turn: die"."""
        return self.game.state.seen_by(self.state, self.known_to(seat)) | self.locals_seen_by(seat)

    def locals_seen_by(self, seat: int) -> dict[str, int]:
        seen, barred = {}, int(self.words[stepper_layout.BARRED_BY_SEAT + seat])
        for local, mask in self.site.live.items() if not self.site.mask & barred else ():
            if local.is_whole and not mask & barred and local.first_word is None:
                seen[local.name] = int(self.frame[local.slot])
            elif local.is_whole and not mask & barred:
                items = self.words[local.first_word :][: self.frame[local.slot]]
                seen |= {f"{local.name}[{at}]": item for at, item in enumerate(items.tolist())}
        return seen

    def known_to(self, seat: int) -> np.ndarray:
        """For each word of the game's own state, whether this seat has seen it."""
        known = self.game.state.open_to(seat)
        for path, followed in self.game.stepper.seeing.followed.items():
            span = self.game.state.blocks[path].words
            has_seen = self.state[followed.first_word :][: span.stop - span.start] >> seat & 1 != 0
            known[span] = has_seen if followed.is_face_down else known[span] | has_seen
        return known

    def key(self) -> Hashable:
        in_use = self.game.state.in_use(self.state)
        in_use[list(self.site.dead_words)] = False
        state, start = self.state[: len(in_use)] * in_use, address_of(self.words)
        numbers = [int(self.frame[local.slot]) - start * local.is_address for local in self.site.live]
        items = [
            self.words[local.first_word :][: self.frame[local.slot]].tobytes()
            for local in self.site.lists
            if not local.is_ours
        ]
        if self.game.stepper.object_fields.names:  # Equal objects in other places count as different.
            items.append(self.state[len(in_use) : self.game.stepper.state_words].tobytes())
        items += [self.state[span].tobytes() for span in self._heap_spans()]
        awaited = None if self.registers.site == END else self.awaits
        return self.registers.site, awaited, state.tobytes(), *numbers, *items

    # For experiments on the rules, and for machine code.

    @property
    def site(self) -> Site:
        return self.game.stepper.sites[self.registers.site]

    @property
    def question(self) -> Question:
        choice = self.game.stepper.choices[self.site.choice]
        return Question(choice.name, self.registers.asked, self.registers.options, choice.is_subset)

    def option_key(self, answer: int) -> OptionKey:
        """Of an option of the present question. It is the same wherever that option stands among the others."""
        registers, site = self.registers, self.registers.site
        registers.answer, registers.viewer, registers.barred = answer, registers.asked, 0
        self.advance(stepper_layout.DESCRIBE)
        registers.site = site
        return self.site.choice, *self.words[stepper_layout.OPTION :][: stepper_layout.OPTION_NUMBERS].tolist()

    @property
    def has_stopped(self) -> bool:
        return self.registers.site in (END, FAULT)

    @property
    def can_go_on(self) -> bool:
        """Whether only its last turn has stopped it."""
        return self.registers.site == END and not self.state[self.game.state.word(state_map.OVER)]

    def go_on(self, last_turn: int) -> None:
        self.state[self.game.state.word(state_map.STOPPED)] = 0
        self.registers.last_turn, self.registers.site = last_turn, NEXT_TURN_ENTRY
        self.play_on()

    @property
    def turns(self) -> int:
        return int(self.state[self.game.state.word(state_map.TURNS)])

    @property
    def flags(self) -> np.ndarray:
        return self.words[FLAGS : FLAGS + self.registers.options]

    @property
    def items(self) -> np.ndarray:
        """Of a subset, each as a number."""
        return self.words[ITEMS : ITEMS + self.registers.options]

    def advance(self, mode: int) -> None:
        """With the answer that is in its memory."""
        buffers = map(address_of, (self.state, self.words, self.game.stepper.data))
        self.registers.site = ADVANCE(self._advance)(*buffers, self.registers.site, mode)

    def play_on(self) -> None:
        self.advance(PLAY)
        while self.site.kind is Stop.DRAW and self.registers.options == 1:
            self.advance(PLAY)

    def fault(self) -> FairdiceError:
        check = self.game.stepper.checks[int(self.words[layout.FAILED_CHECK]) - 1]
        return FairdiceError(f"{place(check.place.file, check.place.line)}: {check.reason}")

    @cached_property
    def native(self) -> NativePosition:
        game, stepper, word = self.game, self.game.stepper, self.game.state.word
        (sites, lists), indices = game.tables, partial(np.zeros, len(game.features) + STRIDE, np.int32)
        return NativePosition(
            advance=self._advance, words=self.words, registers=self.registers, data=stepper.data,
            sights=aligned(game.players * game.sight_words, np.int64)[SIGHT_HEAD:], sight_words=game.sight_words,
            worked_words=game.worked_words, changed=indices(),
            affected=indices(), worked=indices(),
            section_words=stepper.section_words, section_count=stepper.sections_end // stepper.section_words,
            state=self.state, state_words=stepper.sections_end, game_words=game.state.size,
            thrown=self.words[game.thrown_word :], frame=self.frame, frame_words=stepper.frame_words,
            players=game.players, sides=game.sides, has_standing=stepper.has_standing,
            sites=sites, site_count=len(sites), lists=lists,
            heaps=np.array(stepper.heaps, np.int64), heap_count=len(stepper.heaps),
            has_objects=bool(stepper.object_fields.names),
            option_fields=self.words[stepper.option_fields.first_word :],
            option_field_count=len(stepper.option_fields.names),
            counts=self._card_counts() if game.families else NULL,
            recent=self.words[game.recent_word :], recent_words=game.recent_words,
            turns=word(state_map.TURNS), round=word(state_map.ROUND), over=word(state_map.OVER),
            decided=word(state_map.DECIDED), won=word(state_map.WON),
        )  # fmt: skip

    def shown(self, observer: Observer, seat: int) -> np.ndarray:
        """The features, as machine code has last observed them for that seat."""
        return self.native.sights[seat * self.game.sight_words + observer.shown + observer.slot_of[seat]]

    def _card_counts(self) -> CardCounts:
        game, places = self.game, self.game.places_of_cards
        return CardCounts(
            log=self.words[game.stepper.seeing.card_log :],
            families=np.array(game.families, np.int64),
            family_count=len(game.families),
            kinds=sum(family.kinds for family in game.families),
            places=places,
            place_count=len(places),
            cards=np.zeros(CARDS_FOLLOWED * CARD_WORDS + 1, np.int64),
            oldest=np.zeros((game.players + 1) * len(game.families), np.int64),
            unseen=self.words[game.unseen_word :],
            turned_up=self.words[game.turned_up_word :],
        )
