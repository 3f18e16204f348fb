"""How wide a stored number is. A game played on its own notes the values that each slot takes; lanes are then as
narrow as those allow, and a game that outgrows them is played again on its own. So width never changes a result."""

from collections.abc import Hashable
from typing import Any

from simulator._compiler import arithmetic as ar
from simulator._compiler.code import Code, Refusal
from simulator._compiler.shapes import Span
from simulator._machine import layout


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
    return ar.LOWEST, ar.HIGHEST


def slot_span(code: Code, slot: Hashable, kind: int, low: int = ar.LOWEST, high: int = ar.HIGHEST) -> Span:
    if kind != ar.INT:
        return Span(kind, varying=True)
    if code.lanes > 1 and high - low > 127:
        narrow = width_class(code.profile.get(slot, 0))
        if narrow[1] == ar.HIGHEST:
            raise Refusal("A number here grows beyond two thousand million, too wide for vector lanes.")
        low, high = max(low, narrow[0]), min(high, narrow[1])
    return Span(kind, low, high, varying=True)


def admit(code: Code, value: Any, span: Span, slot: Hashable) -> Any:
    """A number about to be stored in a slot."""
    if span.kind != ar.INT:
        return value
    if code.lanes == 1:
        note(code, value, slot)
        return value
    outside = ar.less(value, span.low) | ar.less(span.high, value)
    code.check(code.mask if outside is True else outside, "")
    return value


def note(code: Code, value: Any, slot: Hashable) -> None:
    low, high = ar.bounds(value)
    if low >= 0 and high <= 127:
        return
    ref = ar.convert(code, value, "i64", False)
    bits = code.emit(f"shl i64 {ref}, 1")
    if low < 0:
        bits = code.emit(f"xor i64 {bits}, {code.emit(f'ashr i64 {ref}, 63')}")
    index = code.slots.setdefault(slot, min(len(code.slots), layout.MOST_SLOTS - 1))
    code.accumulate(code.word(layout.SEEN + index), "i64", bits)
