"""Observes a position as a seat, in machine code.

Each seat has a sight: what has been worked out for it, and what it was last shown. Two answers lead to much the same
position, so an observation only works out what has changed since, and lists the slots that have.
"""

from numba import int64, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from simulator._machine import stepper_layout as stepper
from simulator._machine.jit import helper, mix, routine
from simulator._machine.jit_structs import address
from simulator._machine.jit_words import (
    add_eight,
    copy_eight,
    eight_differences,
    list_bits,
    note_eight_items,
    scale_eight,
    show_eight,
)
from simulator._machine.structs import STRIDE, Words
from simulator._model.schema import SEAT
from simulator._position import layout
from simulator._position.layout import LAST_BARRED, LAST_VIEW, SUMMARY_LENGTH, NativePosition, Observer, SummaryRow
from simulator._position.native import counted_from, list_objects


@helper
def _sight(p: NativePosition, viewer: int) -> Words:
    return p.sights[viewer * p.sight_words :]


@helper
def slots_of(p: NativePosition, observer: Observer, viewer: int) -> Words:
    """What the viewer was last shown. What it may not know is 0."""
    return _sight(p, viewer)[observer.shown :]


@routine
def start(p: NativePosition, observer: Observer, viewer: int) -> None:
    """As if the viewer had last been shown nothing but zeros. It must precede the use of another observer."""
    sight, slots = _sight(p, viewer), slots_of(p, observer, viewer)
    for at in range(p.worked_words):
        sight[at] = 0
    for at in range(observer.slots):
        slots[at] = 0
    p.registers.work += (p.worked_words + observer.slots) // 32


@helper
def _kind_of(p: NativePosition, row: SummaryRow, noted: int, viewer: int) -> int:
    item = noted >> 1
    return counted_from(viewer, item, p.players) if row.is_of_seats and item >= 0 else item


@helper
def _summarise(p: NativePosition, row: SummaryRow, length: int, viewer: int) -> bool:
    """Returns whether anything has changed. A seen item is noted as twice its number plus 1, and any other as 0."""
    sight = _sight(p, viewer)
    target, counts, items, before = (
        sight[row.target :],
        sight[row.counts :],
        sight[row.items :],
        sight[layout.SPARE_STRIDE :],
    )
    words, bit = p.words[row.first_word :], 0 if row.seen_word < 0 else 1 << viewer
    seen, old_length = p.words[max(row.seen_word, 0) :], target[SUMMARY_LENGTH]
    first, has_changed = 0, length != old_length
    while first < max(length, old_length):
        changed = note_eight_items(
            (items[first:], before, words[first:], seen[first:]), (bit, length - first, old_length - first)
        )
        while changed:
            lane, changed, has_changed = trailing_zeros(changed), changed & changed - 1, True
            old, new, at = before[lane], items[first + lane], first + lane
            kind = _kind_of(p, row, new, viewer)
            counts[_kind_of(p, row, old, viewer) & row.kinds - 1] -= old & 1
            counts[kind & row.kinds - 1] += new & 1
            target[1 + at if at < layout.FIRST_ITEMS else 0] = (kind + 1) * (new & 1)
        first += STRIDE
    if has_changed:
        top = items[length - 1] if length else 0
        target[0], target[SUMMARY_LENGTH] = (_kind_of(p, row, top, viewer) + 1) * (top & 1), length
    return has_changed


@helper
def _add_up(p: NativePosition, observer: Observer, viewer: int, index: int, memory: Words) -> int:
    """Adds what has changed in some counts to their totals. Returns a bit for each total that this changes."""
    row, sight, first, totals = observer.counts_rows[viewer * observer.counts + index], _sight(p, viewer), 0, 0
    counts, added = memory[row.source :], sight[row.added :]
    while first < row.kinds:
        changed = eight_differences(counts[first:], added[first:]) & ~(-1 << min(row.kinds - first, STRIDE))
        while changed:
            kind, changed, totals = first + trailing_zeros(changed), changed & changed - 1, row.totals
            more, added[kind] = counts[kind] - added[kind], counts[kind]
            cells = observer.cells[row.first_cell + kind * row.width :]
            for at in range(row.first_part, row.first_by_column):
                sight[observer.parts[at].target + kind] += more * observer.parts[at].sign
            for at in range(row.first_by_column, row.last_part):
                part, column = observer.parts[at], 0
                while column < row.width:
                    add_eight(sight[part.target + column :], cells[column:], more * part.sign)
                    column += STRIDE
        first += STRIDE
    return totals


@helper
def _show(p: NativePosition, observer: Observer, memory: Words, blocks: tuple[int, int], count: int) -> int:
    """Brings the slots of some blocks up to date. Returns how many slots have changed by now."""
    viewer = p.registers.seen_seat
    sight, slots = _sight(p, viewer), slots_of(p, observer, viewer)
    rows, masks = observer.blocks[viewer * observer.slots >> 3 :], observer.masks[STRIDE * sight[LAST_VIEW] :]
    (block, last), barred = blocks, sight[LAST_BARRED]
    while block < last:
        row = rows[block]
        changed = show_eight((slots[STRIDE * block :], memory[row.first_word :], masks[row.first_mask :]), barred)
        count, block = count + list_bits(p.changed[count:], changed, STRIDE * block), block + 1
    return count


@helper
def _work_out_anew(p: NativePosition, observer: Observer, viewer: int) -> None:
    words, sight = p.words, _sight(p, viewer)
    for at in range(observer.printed):
        row = observer.printed_rows[viewer * observer.printed + at]
        cells = observer.cells[row.first_cell + min(max(words[row.source], 0), row.kinds - 1) * row.width :]
        for column in range(0, row.width, STRIDE):
            copy_eight(sight[row.target + column :], cells[column:])
    for at in range(observer.gates):
        gate = observer.gate_rows[viewer * observer.gates + at]
        number = (sight if gate.is_worked_out else words)[gate.source]
        sight[gate.target] = (number + 1) * (words[gate.seen_word] >> viewer & 1)
    for at in range(observer.squares):
        marks = observer.marks[at * (p.players + 2) :]
        shown = number = words[marks[0]]
        for seat in range(p.players if viewer else 0):
            shown = marks[2 + counted_from(viewer, seat, p.players)] if number == marks[2 + seat] else shown
        sight[marks[1]] = shown


@routine
def _note_ranges(p: NativePosition, observer: Observer, viewer: int) -> None:
    sight, slots = _sight(p, viewer), slots_of(p, observer, viewer)
    for at in range(observer.features):
        slot, row = observer.slot_of[viewer * observer.features + at], observer.ranges[layout.RANGE_WORDS * at :]
        first_mask = observer.blocks[viewer * observer.slots + slot >> 3].first_mask
        row[layout.HASH] = int64(mix(uint64(row[layout.HASH] + slots[slot])))
        if not observer.masks[first_mask + STRIDE * sight[LAST_VIEW] + (slot & STRIDE - 1)] & sight[LAST_BARRED]:
            row[layout.LEAST] = min(row[layout.LEAST], slots[slot])
            row[layout.MOST] = max(row[layout.MOST], slots[slot])
    p.registers.work += 2 * observer.features


@routine
def observe(p: NativePosition, observer: Observer, viewer: int, view: int, barred: int) -> int:
    """Returns how many slots it has changed."""
    r, sight, barred, count, totals = p.registers, _sight(p, viewer), barred | stepper.ALWAYS_BARRED, 0, 0
    is_new_view = sight[LAST_VIEW] != view or sight[LAST_BARRED] != barred
    sight[LAST_VIEW], sight[LAST_BARRED] = view, barred
    r.seen_view, r.seen_seat, r.seen_mover = view, viewer, counted_from(viewer, p.state[SEAT], p.players)
    if p.has_objects:
        list_objects(p)
    _work_out_anew(p, observer, viewer)
    for at in range(observer.direct_counts):
        totals |= _add_up(p, observer, viewer, at, p.words)
    for at in range(observer.summaries):
        row = observer.summary_rows[viewer * observer.summaries + at]
        length = row.capacity if row.length_word < 0 else min(p.words[row.length_word], row.capacity)
        length = 0 if observer.summary_masks[row.mask + view] & barred else max(length, 0)
        if length | sight[row.target + SUMMARY_LENGTH]:
            has_changed = _summarise(p, row, length, viewer)
            if has_changed and row.counts_row >= 0:
                totals |= _add_up(p, observer, viewer, row.counts_row, sight)
            if has_changed or is_new_view:
                count = _show(p, observer, sight, (row.first_block, row.last_block), count)
    for at in range(observer.totals):
        total = observer.total_rows[at]
        if totals >> (at & 63) & 1 or (is_new_view and total.has_masks):
            sums = sight[total.target :]
            for column in range(0, total.means, STRIDE):
                scale_eight(sums[total.means + column :], sums[column:], layout.PARTS_OF_A_MEAN / max(sums[0], 1))
            count = _show(p, observer, sight, (total.first_block, total.last_block), count)
    count = _show(p, observer, sight, (observer.first_fresh, observer.first_direct), count)
    count = _show(p, observer, p.words, (observer.first_direct, observer.slots >> 3), count)
    r.work += 2 * (observer.summaries + observer.squares + observer.gates) + observer.slots // 16
    if address(observer.ranges):
        _note_ranges(p, observer, viewer)
    return count
