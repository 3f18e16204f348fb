"""Interventions for `choices`: count which options are offered and taken, or ban or force one for some seats.

Their controls and counters are a row of words stored after the state. Methods that take a game are compiled with it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from simulator._model.menus import Menu
from simulator._model.referee import MISTAKES
from simulator._model.rows import Rows

WATCH, BAN, FORCE = range(3)
(
    MODE,  # The words up to PATIENCE, and MARKS, are controls: they are set from outside and last from game to game.
    SUBJECTS,  # A bit for each seat that the ban or force applies to.
    LEARNERS,  # A bit for each seat that a learned bot plays.
    ASKS_AGAIN,  # Whether a strategy is asked for its second choice.
    RARE_CHOICES,  # A bit for each choice that the players usually hardly come to.
    PATIENCE,  # After this many overruled answers the game counts as stalled, and the ban is lifted.
    OVERRULED,
    INSISTED,  # How many of the overruled answers were replaced by a stand-in, for want of a second choice.
    UNAVOIDABLE,  # How many banned answers stood, since no other option was left.
    RARE_QUESTIONS,  # How many questions of rare choices a player got after being forced.
    HAS_FORCED,
    MARKS,  # The first of one word per entry: 1 if it is banned or forced. Then each entry's rank as a stand-in.
) = range(12)
# Counters by entry, over all seats. `PUT` counts a choice's questions, at its first entry.
PUT, OFFERS, ALONE, LAST_OFFER = OF_ALL_SEATS = range(4)
# Counters by seat and entry. The first two hold a round, or 0 for never.
FIRST_OFFER, FIRST_PICK, PICKS, TAKEN_AT_ONCE, FIRST_QUESTION = _OF_A_SEAT = range(5)
_MOST_RANKED = 1024  # Options that a learned bot weighs one by one.


class Intervention:
    def __init__(
        self, seen: Mapping[str, Sequence[Any]], tables: dict[str, Rows], seats: int, may_ask_again: bool
    ) -> None:
        """`seen` maps each choice to the options it was seen to offer. Other choices are not tracked."""
        self.menus: dict[str, Menu] = {}
        self.size, self.seats, self.may_ask_again = 0, seats, may_ask_again
        for choice, options in seen.items():
            self.menus[choice] = Menu(choice, options, tables, seats, self.size)
            self.size += len(self.menus[choice].entries)
        self.bits = {choice: 1 << at if at < 31 else 0 for at, choice in enumerate(self.menus)}
        self.entries = [entry for menu in self.menus.values() for entry in menu.entries]
        self.ranks, self.counts = MARKS + self.size, MARKS + 2 * self.size
        self.by_seat = self.counts + len(OF_ALL_SEATS) * self.size
        self.words = self.by_seat + len(_OF_A_SEAT) * self.seats * self.size

    @property
    def key(self) -> object:
        """What its kernel depends on, beside the game's code."""
        menus = tuple((menu.by_parts, menu.steps, repr(menu.constants)) for menu in self.menus.values())
        return tuple(self.entries), menus, self.may_ask_again

    def count_at(self, what: int, entry: int) -> int:
        return self.counts + what * self.size + entry

    def seat_at(self, what: int, seat: int, entry: int) -> int:
        return self.by_seat + (what * self.seats + seat) * self.size + entry

    def clear(self, game: Any) -> None:
        for place in (OVERRULED, INSISTED, UNAVOIDABLE, RARE_QUESTIONS, HAS_FORCED):
            game._write_word_(place, 0)
        if game._read_word_(MODE) == WATCH:
            for place in range(self.counts, self.words):
                game._write_word_(place, 0)

    def one(self, game: Any, choice: str, options: Any, player: Any, answer: Any, is_mistake: bool) -> Any:
        """Counts or overrules the answer to a Choice, and returns the answer that is played."""
        if choice not in self.menus:
            return answer
        menu = self.menus[choice]
        if game._read_word_(MODE) == WATCH:
            self._note_offers(game, menu, options, player, len(options) == 1)
            self._note_pick(game, menu, answer, player)
        elif _is_subject(game, player):
            return self._overruled(game, menu, options, player, answer, is_mistake)
        else:
            _note_if_rare(game, self.bits[choice], player)
        return answer

    def subset(self, game: Any, choice: str, items: Any, player: Any, chosen: list[bool]) -> None:
        if choice not in self.menus:
            return
        menu = self.menus[choice]
        if game._read_word_(MODE) == WATCH:
            self._note_offers(game, menu, items, player, False)
            for index in range(len(items)):
                if chosen[index]:
                    self._note_pick(game, menu, items[index], player)
        elif _is_subject(game, player):
            _overrule_subset(game, menu, items, player, chosen)
        else:
            _note_if_rare(game, self.bits[choice], player)

    def _note_offers(self, game: Any, menu: Menu, options: Any, player: Any, is_alone: bool) -> None:
        question = _add(game, self.count_at(PUT, menu.first), 1)
        for index in range(len(options)):
            for entry in menu.entries_of(game, options[index], player):
                if game._read_word_(self.count_at(LAST_OFFER, entry)) != question:
                    game._write_word_(self.count_at(LAST_OFFER, entry), question)
                    _add(game, self.count_at(OFFERS, entry), 1)
                    _add(game, self.count_at(ALONE, entry), int(is_alone))
                if not game._read_word_(self.seat_at(FIRST_OFFER, player.index, entry)):
                    game._write_word_(self.seat_at(FIRST_OFFER, player.index, entry), game._round)
                    game._write_word_(self.seat_at(FIRST_QUESTION, player.index, entry), question)

    def _note_pick(self, game: Any, menu: Menu, option: Any, player: Any) -> None:
        question = game._read_word_(self.count_at(PUT, menu.first))
        for entry in menu.entries_of(game, option, player):
            if _add(game, self.seat_at(PICKS, player.index, entry), 1) == 1:
                is_first_offer = game._read_word_(self.seat_at(FIRST_QUESTION, player.index, entry)) == question
                game._write_word_(self.seat_at(FIRST_PICK, player.index, entry), game._round)
                game._write_word_(self.seat_at(TAKEN_AT_ONCE, player.index, entry), int(is_first_offer))

    def _overruled(self, game: Any, menu: Menu, options: Any, player: Any, answer: Any, is_mistake: bool) -> Any:
        """Asks again only if the answer is ruled out, so banning an option that is never taken changes nothing."""
        if _fits(game, menu, answer, player):
            game._write_word_(HAS_FORCED, int(game._read_word_(MODE) == FORCE))
            return answer
        fitting = 0
        for index in range(len(options)):
            fitting += _fits(game, menu, options[index], player)
        if not fitting:
            _add(game, UNAVOIDABLE, int(game._read_word_(MODE) == BAN))
            return answer
        game._write_word_(HAS_FORCED, int(game._read_word_(MODE) == FORCE))
        _add(game, OVERRULED, 1)
        if not is_mistake:
            if game._is_followed_() and game._read_word_(LEARNERS) >> player.index & 1:
                if len(options) <= _MOST_RANKED:
                    for index in range(len(options)):
                        game._hear_flag_(index, _fits(game, menu, options[index], player))
                    return options[game._think_again_(len(options))]
            elif self.may_ask_again and game._read_word_(ASKS_AGAIN):
                left = [option for option in options if _fits(game, menu, option, player)]
                second = game._consult(menu.choice, left, player)
                for option in left:
                    if option == second:
                        return option
            _add(game, INSISTED, 1)
        return self._stand_in(game, menu, options, player, is_mistake)

    def _stand_in(self, game: Any, menu: Menu, options: Any, player: Any, is_mistake: bool) -> Any:
        """Of the options that fit, one of the highest rank. A mistake knows no ranks."""
        top = equals = 0
        for index in range(len(options)):
            if _fits(game, menu, options[index], player):
                rank = 0 if is_mistake else self._rank(game, menu, options[index], player)
                if rank > top or not equals:
                    top, equals = rank, 0
                equals += rank == top
        lot, place = game._draw(equals, MISTAKES), 0
        for index in range(len(options)):
            is_top = is_mistake or self._rank(game, menu, options[index], player) == top
            if is_top and _fits(game, menu, options[index], player):
                place = index if lot == 0 else place
                lot -= 1
        return options[place]

    def _rank(self, game: Any, menu: Menu, option: Any, player: Any) -> int:
        return sum([game._read_word_(self.ranks + entry) for entry in menu.entries_of(game, option, player)])


def _add(game: Any, place: int, more: int) -> int:
    total = game._read_word_(place) + more
    game._write_word_(place, total)
    return total


def _is_subject(game: Any, player: Any) -> bool:
    is_over = game._read_word_(HAS_FORCED) or game._read_word_(OVERRULED) > game._read_word_(PATIENCE)
    return game._read_word_(SUBJECTS) >> player.index & 1 == 1 and not is_over


def _note_if_rare(game: Any, bit: int, player: Any) -> None:
    is_forced = game._read_word_(HAS_FORCED) and game._read_word_(SUBJECTS) >> player.index & 1
    if is_forced and game._read_word_(RARE_CHOICES) & bit:
        _add(game, RARE_QUESTIONS, 1)


def _is_marked(game: Any, menu: Menu, option: Any, player: Any) -> bool:
    return sum([game._read_word_(MARKS + entry) for entry in menu.entries_of(game, option, player)]) > 0


def _fits(game: Any, menu: Menu, option: Any, player: Any) -> bool:
    return _is_marked(game, menu, option, player) == (game._read_word_(MODE) == FORCE)


def _overrule_subset(game: Any, menu: Menu, items: Any, player: Any, chosen: list[bool]) -> None:
    """Bans or forces the marked items of a Subset. The other items stay as they were chosen."""
    first, taken = -1, 0
    for index in range(len(items)):
        if _is_marked(game, menu, items[index], player):
            first, taken = index if first < 0 else first, taken + chosen[index]
            chosen[index] = chosen[index] and game._read_word_(MODE) == FORCE
    if game._read_word_(MODE) == BAN:
        _add(game, OVERRULED, min(taken, 1))
    elif first >= 0:
        game._write_word_(HAS_FORCED, 1)
        chosen[first] = chosen[first] or not taken
