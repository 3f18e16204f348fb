"""Observes a position as a seat, in machine code.

Each seat has a sight: what has been worked out for it, and what it was last shown. Two answers lead to much the same
position, so an observation only works out what has changed since, and lists the blocks that have.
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
    eight_with_bits,
    label_eight,
    list_bits,
    note_eight_items,
    scale_eight,
    show_eight,
)
from simulator._machine.structs import STRIDE, Halves, Words
from simulator._model.schema import SEAT
from simulator._position import layout
from simulator._position.layout import (
    EVERYTHING,
    LAST_BARRED,
    LAST_VIEW,
    NEW_VIEW,
    SPARE_STRIDE,
    SUMMARY_LENGTH,
    CountsRow,
    NativePosition,
    Observer,
    SummaryRow,
)
from simulator._position.native import counted_from, list_objects

_WORK_A_BLOCK, _WORK_A_LIST = 4, 40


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
    p.registers.undone = EVERYTHING
    p.registers.work += (p.worked_words + observer.slots) // 32


@helper
def _items_of(p: NativePosition, row: SummaryRow, length: int, viewer: int) -> Words:
    """Seats are counted from the viewer."""
    items = p.words[row.first_word :]
    if not row.is_of_seats:
        return items
    counted = _sight(p, viewer)[row.items + row.capacity + STRIDE :]
    for at in range(length):
        counted[at] = counted_from(viewer, items[at], p.players) if items[at] >= 0 else items[at]
    return counted


@helper
def _summarise(p: NativePosition, row: SummaryRow, length: int, viewer: int) -> bool:
    """Returns whether anything has changed. A seen item is noted as twice its number plus 1, and any other as 0."""
    sight, items, seen = _sight(p, viewer), _items_of(p, row, length, viewer), p.words[max(row.seen_word, 0) :]
    target, counts, notes, before = sight[row.target :], sight[row.counts :], sight[row.items :], sight[SPARE_STRIDE:]
    bit, old_length = 0 if row.seen_word < 0 else 1 << viewer, target[SUMMARY_LENGTH]
    first, changes = 0, length ^ old_length
    while first < max(length, old_length):
        changed = note_eight_items(
            (notes[first:], before, items[first:], seen[first:]), (bit, length - first, old_length - first)
        )
        changes |= changed
        while changed:
            lane, changed = trailing_zeros(changed), changed & changed - 1
            old, new = before[lane], notes[first + lane]
            counts[old >> 1 & row.kinds - 1] -= old & 1
            counts[new >> 1 & row.kinds - 1] += new & 1
        first += STRIDE
    label_eight(target[1:], notes)
    target[0], target[SUMMARY_LENGTH] = notes[max(length - 1, 0)] + 1 >> 1, length
    return changes != 0


@routine
def _add_up(observer: Observer, row: CountsRow, sight: Words, counts: Words) -> int:
    """Adds what has changed in some counts to their totals. Returns a bit for each total that this changes."""
    added, first, totals = sight[row.added :], 0, 0
    while first < row.kinds:
        changed = eight_differences(counts[first:], added[first:]) & ~(-1 << min(row.kinds - first, STRIDE))
        while changed:
            kind, changed, totals = first + trailing_zeros(changed), changed & changed - 1, row.totals
            more, added[kind] = counts[kind] - added[kind], counts[kind]
            cells, at = observer.cells[row.first_cell + kind * row.width :], row.first_part
            while at < row.first_by_column:
                sight[observer.parts[at].target + kind] += more * observer.parts[at].sign
                at += 1
            while at < row.last_part:
                part, at = observer.parts[at], at + 1
                add_eight(sight[part.target :], cells[part.column :], more * part.sign)
        first += STRIDE
    return totals


@helper
def _list_affected(p: NativePosition, causes: tuple[Words, Words], rows: int, happened: int) -> int:
    """Lists the rows for which a cause has happened, in this view or the last. Returns how many they are."""
    first = count = 0
    while first < rows:
        bits = eight_with_bits((causes[0][first:], causes[1][first:]), happened) & ~(-1 << min(rows - first, STRIDE))
        count, first = count + list_bits(p.affected[count:], bits, first), first + STRIDE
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
        first_mask = observer.blocks[viewer * observer.block_count + slot // STRIDE].first_mask
        row[layout.HASH] = int64(mix(uint64(row[layout.HASH] + slots[slot])))
        if not observer.masks[first_mask + STRIDE * sight[LAST_VIEW] + (slot & STRIDE - 1)] & sight[LAST_BARRED]:
            row[layout.LEAST] = min(row[layout.LEAST], slots[slot])
            row[layout.MOST] = max(row[layout.MOST], slots[slot])
    p.registers.work += 2 * observer.features


@helper
def _list_blocks(p: NativePosition, first: int, last: int, count: int) -> int:
    while first < last:
        list_bits(p.worked[count:], (1 << STRIDE) - 1, first)
        count, first = count + min(last - first, STRIDE), first + STRIDE
    return count


@routine
def _work_out(p: NativePosition, observer: Observer, viewer: int, happened: int, lists: int) -> int:
    """Lists the blocks of the sight that may have changed, and returns how many they are."""
    sight, counts_rows, count, totals = _sight(p, viewer), observer.counts_rows[viewer * observer.counts :], 0, 0
    for at in range(observer.direct_counts):
        if counts_rows[at].causes & happened:
            totals |= _add_up(observer, counts_rows[at], sight, p.words[counts_rows[at].source :])
    for at in range(lists):
        row = observer.summary_rows[viewer * observer.summaries + p.affected[at]]
        is_barred = observer.summary_masks[row.mask + p.registers.seen_view] & sight[LAST_BARRED]
        length = row.capacity if row.length_word < 0 else min(max(p.words[row.length_word], 0), row.capacity)
        length = 0 if is_barred else length
        if length | sight[row.target + SUMMARY_LENGTH]:
            has_changed = _summarise(p, row, length, viewer)
            if has_changed and row.counts_row >= 0:
                totals |= _add_up(observer, counts_rows[row.counts_row], sight, sight[row.counts :])
            if has_changed or row.causes & happened:
                count = _list_blocks(p, row.first_block, row.last_block, count)
    for at in range(observer.totals):
        total = observer.total_rows[at]
        if totals >> (at & 63) & 1 | total.causes & happened:
            sums = sight[total.target :]
            for column in range(total.means >> 3):
                share = layout.PARTS_OF_A_MEAN / max(sums[0], 1)
                scale_eight(sums[total.means + STRIDE * column :], sums[STRIDE * column :], share)
            count = _list_blocks(p, total.first_block, total.last_block, count)
    _work_out_anew(p, observer, viewer)
    p.registers.work += _WORK_A_LIST * lists + 4 * (observer.squares + observer.gates)
    return _list_blocks(p, observer.first_fresh, observer.first_direct, count)


@helper
def _show(
    p: NativePosition, observer: Observer, memory: Words, blocks: Halves, span: tuple[int, int], count: int
) -> int:
    """Brings so many blocks up to date, which are counted from some first one. Returns the count of changed ones."""
    (first, size), viewer = span, p.registers.seen_seat
    slots, masks = slots_of(p, observer, viewer), observer.masks[STRIDE * p.registers.seen_view :]
    rows, barred = observer.blocks[viewer * observer.block_count + first :], _sight(p, viewer)[LAST_BARRED]
    for at in range(size):
        row = rows[blocks[at]]
        p.changed[count] = row.slot
        count += show_eight((slots[row.slot :], memory[row.first_word :], masks[row.first_mask :]), barred) != 0
    p.registers.work += _WORK_A_BLOCK * size
    return count


@helper
def observe(p: NativePosition, observer: Observer, viewer: int, view: int, barred: int) -> int:
    """Returns how many blocks it has changed. Unless only trials have gone before, `undone` must have all its bits."""
    r, sight, barred, count = p.registers, _sight(p, viewer), barred | stepper.ALWAYS_BARRED, 0
    happened = (r.touched | r.undone if viewer == r.seen_seat else EVERYTHING) & ~NEW_VIEW
    happened |= NEW_VIEW if sight[LAST_VIEW] != view or sight[LAST_BARRED] != barred else 0
    direct = observer.block_count - observer.first_direct
    now = observer.causes[(viewer * observer.views + view) * (observer.summaries + direct) :]
    last = observer.causes[(viewer * observer.views + sight[LAST_VIEW]) * (observer.summaries + direct) :]
    sight[LAST_VIEW], sight[LAST_BARRED], r.undone = view, barred, 0
    r.seen_view, r.seen_seat, r.seen_mover = view, viewer, counted_from(viewer, p.state[SEAT], p.players)
    if p.has_objects:
        list_objects(p)
    if observer.first_direct:
        worked = _work_out(p, observer, viewer, happened, _list_affected(p, (now, last), observer.summaries, happened))
        count = _show(p, observer, sight, p.worked, (0, worked), count)
    direct = _list_affected(p, (now[observer.summaries :], last[observer.summaries :]), direct, happened)
    count = _show(p, observer, p.words, p.affected, (observer.first_direct, direct), count)
    if address(observer.ranges):
        _note_ranges(p, observer, viewer)
    return count
