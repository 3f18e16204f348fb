"""How wide a stored number is. A game played on its own notes the values that each slot takes; lanes are then as
narrow as those allow, and a game that outgrows them is played again on its own. So width never changes a result."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.names import name_of
from simulator._compiler.ir.number import HIGHEST, INT, LOWEST, Kind, Number, Span, as_word, bounds
from simulator._machine import layout

_MOST_ROOM_IN_LANES = 256


class Places(NamedTuple):
    """A slot for the highest index that is in use in some room, which lanes make no larger than it need be."""

    name: str


Slot = Hashable  # A place where numbers are stored, the same in every trace.
SlotName = str | Places
Profile = Mapping[SlotName, int]  # The bits that each slot's values were seen to use.


def _named(slot: Slot) -> SlotName:
    return slot if isinstance(slot, Places) else name_of(slot)


def used_bits(value: int) -> int:
    """The magnitude, with the sign as the lowest bit. OR-ing these sums up many values."""
    return (value << 1) ^ -(value < 0)


def width_class(bits: int) -> tuple[int, int]:
    """A range with a spare bit, so that the sum or difference of two such numbers needs no wider lane."""
    for width in (8, 16, 32):
        if bits & 1 and bits < 1 << width - 1:
            return -(1 << width - 2), (1 << width - 2) - 1
        if not bits & 1 and bits < 1 << width:
            return 0, (1 << width - 1) - 1
    return LOWEST, HIGHEST


def widths_of(profile: Profile) -> Hashable:
    """All of a profile that matters to a kernel."""
    widths = {
        slot: _room_for(bits) if isinstance(slot, Places) else width_class(bits) for slot, bits in profile.items()
    }
    return frozenset(pair for pair in widths.items() if pair[1] != (0, 127))


def _room_for(bits: int) -> int:
    return 1 << max(bits >> 1, 1).bit_length()


class Widths:
    def __init__(self, code: Code, profile: Profile) -> None:
        self._code, self._profile = code, dict(profile)
        self.slots: dict[SlotName, int] = {}  # Where in the work buffer a scalar kernel notes each.

    def expect(self, slot: Slot, value: int) -> None:
        self._profile[_named(slot)] = self._profile.get(_named(slot), 0) | used_bits(value)

    def span(self, slot: Slot, kind: Kind, low: int = LOWEST, high: int = HIGHEST) -> Span:
        if kind != INT:
            return Span(kind, varying=True)
        if self._code.lanes > 1 and high - low > 127:
            narrow = width_class(self._profile.get(_named(slot), 0))
            if narrow[1] == HIGHEST:
                raise Refusal("A number here grows beyond two thousand million, too wide for vector lanes.")
            low, high = max(low, narrow[0]), min(high, narrow[1])
        return Span(kind, low, high, varying=True)

    def room(self, slot: Places, most: int) -> int:
        if self._code.lanes == 1:
            return most
        if (room := _room_for(self._profile.get(slot, 0))) > _MOST_ROOM_IN_LANES:
            raise Refusal("The game has too many objects, or too long lists in them, for vector lanes.")
        return room

    def admit(self, value: Number, span: Span, slot: Slot) -> Number:
        """A number about to be stored in a slot."""
        code = self._code
        if span.kind == INT and code.lanes == 1:
            self.note(value, slot)
        elif span.kind == INT:
            outside = ar.outside(value, span.low, span.high)
            code.check(code.mask if outside is True else outside, "")
        return value

    def note(self, value: Number, slot: Slot) -> None:
        code, (low, high) = self._code, bounds(value)
        if code.lanes > 1 or (low >= 0 and high <= 127 and not isinstance(slot, Places)):
            return
        ref = as_word(code, value)
        bits = code.binary("shl", ref, 1)
        if low < 0:
            bits = code.binary("xor", bits, code.binary("ashr", ref, 63))
        index = self.slots.setdefault(_named(slot), min(len(self.slots), layout.MOST_SLOTS - 1))
        code.update(code.word(layout.SEEN + index), "or", bits)
