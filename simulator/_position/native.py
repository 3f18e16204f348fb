"""A compiled position for machine code: step it, save and restore it, and try an answer."""

from numba import int64, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from simulator._machine import stepper_layout as stepper
from simulator._machine.jit import call_at, helper, routine
from simulator._machine.jit_structs import address
from simulator._machine.jit_words import clear_eight, copy_eight
from simulator._machine.layout import FAILED_CHECK, KEYS_HIGH, KEYS_LOW
from simulator._machine.stepper_layout import BARRED_BY_SEAT, FLAGS, LOOK, NOWHERE, PLAY, Stop
from simulator._machine.structs import STRIDE, Words
from simulator._model.chance import GAME_STEP, MASK_32
from simulator._position import counting, layout
from simulator._position.layout import Asked, NativePosition, Outlook, Sides, Trait

_RIVALS, _TOGETHER, _OWN_SCORES = int(Sides.RIVALS), int(Sides.TOGETHER), int(Sides.OWN_SCORES)
_QUESTION, _MULTIPLIER = int(Stop.QUESTION), uint64(GAME_STEP)
_REROLLS, _SCORES_A_THROW, _MAY_LOOK = int(Trait.REROLLS), int(Trait.SCORES_A_THROW), int(Trait.MAY_LOOK)


@helper
def _advance(p: NativePosition, entry: int, mode: int) -> int:
    site = call_at(p.advance, (address(p.state), address(p.words), address(p.data), int64(entry), int64(mode)))
    p.registers.touched |= layout.EVERYTHING if site == stepper.FAULT else layout.ANY_LOOK
    return site


@routine
def step(p: NativePosition, last_turn: int) -> None:
    """From its site to the next question, with the answer that it has been given."""
    r = p.registers
    p.words[FAILED_CHECK], r.last_turn = 0, last_turn
    if address(p.counts):
        p.counts.log[0] = 0
    r.site = _advance(p, r.site, PLAY)
    if address(p.counts):
        counting.read_log(p)


@helper
def play_on(p: NativePosition, site: int) -> int:
    """In a trial, of which no seat learns anything. Returns the next site."""
    return _advance(p, site, PLAY)


@helper
def list_objects(p: NativePosition) -> None:
    """Writes their fields, as the seat in `seen_seat` sees them."""
    _advance(p, stepper.OBJECTS_ENTRY, PLAY)


@helper
def note_open_answer(p: NativePosition, seat: int, site: int) -> None:
    """After the step that took it. It is no secret from anybody."""
    for viewer in range(p.players):
        p.words[BARRED_BY_SEAT + viewer] &= ~p.sites[site].answer_secret
    recent = p.recent[seat * layout.RECENT_ANSWERS * p.recent_words :]
    for at in range(layout.RECENT_ANSWERS * p.recent_words - 1, -1, -1):
        recent[at] = recent[at - p.recent_words] if at >= p.recent_words else 0
    for at in range(layout.RECENT_NUMBERS):
        recent[p.sites[site].choice * layout.RECENT_NUMBERS + at] = p.words[stepper.OPTION + at] + 1


@routine
def restart(p: NativePosition, key: int) -> None:
    """The next step starts the game with these dice."""
    p.words[KEYS_LOW], p.words[KEYS_HIGH] = key & MASK_32, key >> 32 & MASK_32
    p.registers.site, p.registers.touched = stepper.START_ENTRY, layout.EVERYTHING
    for at in range(p.state_words):  # A look ahead may stop with a pile grown, and show what lay above its top.
        p.state[at] = 0
    for at in range(p.players * layout.RECENT_ANSWERS * p.recent_words):
        p.recent[at] = 0
    if address(p.counts):
        counting.forget(p)


@helper
def dice_key(p: NativePosition) -> int:
    return p.words[KEYS_HIGH] << 32 ^ p.words[KEYS_LOW]


@helper
def flags(p: NativePosition) -> Words:
    """A subset's answer."""
    return p.words[FLAGS:]


@helper
def items(p: NativePosition) -> Words:
    return p.words[stepper.ITEMS :]


@helper
def barred_to(p: NativePosition, seat: int) -> int:
    return p.words[BARRED_BY_SEAT + seat]


@helper
def copy(target: Words, source: Words, count: int) -> None:
    for at in range(count):
        target[at] = source[at]


@helper
def _copy_strides(target: Words, source: Words, first: int, last: int) -> None:
    while first < last:
        copy_eight(target[first:], source[first:])
        first += STRIDE


@routine
def _exchange_lists(p: NativePosition, site: int, saved: Words, restores: bool) -> None:
    """The rules' own lists, and the heaps."""
    row, saved = p.sites[site], saved[p.state_words :]
    for index in range(row.first_list, row.last_list):
        place, count = p.words[p.lists[index].first_word :], p.frame[p.lists[index].length_slot]
        _copy_strides(place if restores else saved, saved if restores else place, 0, count)
        saved = saved[count + STRIDE :]
        p.registers.work += 4 + count // 8
    for index in range(p.heap_count):
        heap = p.heaps[index]
        is_flat, places = heap.lengths_word < 0, p.state[heap.count_word]
        for at in range(1 if is_flat else places):
            place = p.state[heap.first_word + at * heap.stride :]
            count = places if is_flat else p.state[heap.lengths_word + at]
            copy(place if restores else saved, saved if restores else place, count)
            saved = saved[count:]
            p.registers.work += 2 + count // 8


@routine
def save(p: NativePosition, site: int, saved: Words) -> None:
    """All that a look ahead from this question could spoil."""
    _copy_strides(saved, p.state, 0, p.state_words)
    p.registers.work += 4 + p.state_words // 16
    _exchange_lists(p, site, saved, False)


@routine
def restore(p: NativePosition, site: int, saved: Words) -> None:
    _copy_strides(p.state, saved, 0, p.state_words)
    p.registers.work += 4 + p.state_words // 16
    _exchange_lists(p, site, saved, True)


@helper
def _copy_touched(p: NativePosition, target: Words, source: Words) -> None:
    sections = p.registers.touched & (1 << p.section_count) - 1
    while sections:
        first, sections = trailing_zeros(sections) * p.section_words, sections & sections - 1
        _copy_strides(target, source, first, first + p.section_words)
        p.registers.work += p.section_words // 4


@helper
def start_trials(p: NativePosition, site: int, saved: Words) -> None:
    """Saves the position for `undo`. It must be given the same room each time, since it copies only what is new."""
    _copy_touched(p, saved, p.state)
    _exchange_lists(p, site, saved, False)
    p.registers.touched, p.registers.undone = 0, layout.EVERYTHING


@routine
def undo(p: NativePosition, site: int, saved: Words) -> None:
    """Like `restore`, but it copies only what has been touched."""
    r = p.registers
    _copy_touched(p, p.state, saved)
    if p.heap_count or r.touched >> stepper.SECTIONS & 1:
        _exchange_lists(p, site, saved, True)
    r.touched, r.undone = 0, r.undone | r.touched


@helper
def show_locals(p: NativePosition) -> None:
    """As they are now, in place of those that a look ahead has left."""
    copy(p.frame[p.frame_words :], p.frame, p.frame_words)


@helper
def go_on_from_look(p: NativePosition, old_frame: Words) -> None:
    """Makes the question that a look ahead has reached the one to look on from."""
    copy(old_frame, p.frame, p.frame_words)
    copy(p.frame, p.frame[p.frame_words :], p.frame_words)


@helper
def back_from_look(p: NativePosition, old_frame: Words) -> None:
    copy(p.frame, old_frame, p.frame_words)


@helper
def counted_from(viewer: int, seat: int, players: int) -> int:
    return seat - viewer + (players if seat < viewer else 0)


@helper
def _throw(p: NativePosition, site: int, saved: Words) -> None:
    """With dice that all show their last face, and no further than the turn's end."""
    r = p.registers
    r.loaded_dice, r.draws_to_pass, r.last_turn = stepper.LAST_FACES, layout.MOST_DRAWS_PASSED, p.state[p.turns]
    _advance(p, site, LOOK)
    r.loaded_dice = r.draws_to_pass = 0
    copy(p.thrown, p.state, p.game_words)
    show_locals(p)
    r.work += (p.game_words + p.frame_words) // 8
    undo(p, site, saved)


@helper
def _clear_option_fields(p: NativePosition) -> None:
    for at in range(p.option_field_count):
        p.option_fields[at] = 0


@helper
def try_answer(p: NativePosition, asked: Asked, answer: int, saved: Words) -> Outlook:
    """Plays an option, or the subset in the flags, as far as its chooser may look."""
    r, row = p.registers, p.sites[asked.site]
    r.answer, r.viewer, r.barred, r.seen_asked = answer, asked.seat, barred_to(p, asked.seat), 0
    _clear_option_fields(p)
    is_secret = row.secrets & (r.barred if asked.traits & _MAY_LOOK else -1) != 0
    if not (is_secret or asked.traits & _REROLLS):
        view = _advance(p, asked.site, LOOK)
        if p.sites[view].kind == _QUESTION:
            r.seen_asked = 1 + counted_from(asked.seat, r.asked, p.players)
        return Outlook(view, r.barred, True, (row.is_subset | p.sites[view].carries >> min(row.choice, 62) & 1) != 0)
    if not row.is_subset:
        _advance(p, asked.site, stepper.DESCRIBE)
    elif asked.traits & _SCORES_A_THROW:
        _throw(p, asked.site, saved)
    return Outlook(NOWHERE if is_secret else p.site_count + asked.site, barred_to(p, asked.seat), False, True)


@helper
def describe(p: NativePosition, asked: Asked, answer: int) -> None:
    """Writes an option's numbers, and changes nothing else."""
    p.registers.answer, p.registers.viewer, p.registers.barred = answer, asked.seat, 0
    _advance(p, asked.site, stepper.DESCRIBE)


@helper
def give_answer(p: NativePosition, asked: Asked, answer: int) -> None:
    """After trying some, and restoring."""
    r = p.registers
    r.answer, r.asked, r.options, p.words[FAILED_CHECK] = answer, asked.seat, asked.options, 0


@routine
def _show_subset(p: NativePosition, shown: Words, count: int) -> None:
    chosen = 0
    for at in range(0, layout.SUBSET_WORDS, STRIDE):
        clear_eight(shown[at:])
    for at in range(count):
        flag = flags(p)[at]
        shown[(layout.CHOSEN if flag else layout.LEFT) + (items(p)[at] & layout.KINDS_OF_ITEM - 1)] += 1
        shown[layout.FIRST_FLAGS + at if at < layout.FLAGS_SEEN else layout.CHOSEN_COUNT], chosen = flag, chosen + flag
    shown[layout.CHOSEN_COUNT] = chosen
    p.registers.work += 10 + count


@helper
def show_answer(p: NativePosition, asked: Asked, is_shown: bool) -> None:
    row = p.sites[asked.site]
    shown, p.registers.seen_choice = p.words[row.answer_words :], row.choice + 1 if is_shown else 0
    p.registers.undone |= 1 << layout.FIRST_ANSWER_BIT + (row.choice & layout.ANSWER_BITS - 1)
    if not is_shown:
        _clear_option_fields(p)
    if row.is_subset:
        _show_subset(p, shown, asked.options if is_shown else 0)
    elif is_shown:
        copy_eight(shown, p.words[stepper.OPTION :])  # Only the first ones are features.
    else:
        clear_eight(shown)


@helper
def find_lead(p: NativePosition, viewer: int, mode: int) -> int:
    """Also notes each seat's standing. In a look ahead, one that the viewer may not know counts as 0.

    So do all others then, unless each plays for their own score: half of a comparison would mislead.
    """
    p.registers.unknown_standings = 0
    return find_lead_again(p, viewer, mode)


@routine
def find_lead_again(p: NativePosition, viewer: int, mode: int) -> int:
    """For another answer to the same question. A standing that was a secret after one answer stays a secret."""
    r, standings, hashed = p.registers, p.words[stepper.SEEN_STANDINGS :], uint64(0)
    players, other, seat = p.players if p.has_standing else 0, p.players, viewer
    while players and other and (p.sides == _OWN_SCORES or not r.unknown_standings):
        other, seat = other - 1, (seat or players) - 1
        r.answer, r.barred, r.standing = seat, 0, 0
        if not r.unknown_standings >> seat & 1 and _advance(p, stepper.STANDING_ENTRY, mode) == NOWHERE:
            r.unknown_standings |= 1 << seat
        standings[other] = min(max(r.standing, -(1 << 40)), 1 << 40)
        hashed += uint64(standings[other]) * _MULTIPLIER >> uint64(seat)
        r.work += 5
    lead = best_other = 0
    if r.unknown_standings and p.sides != _OWN_SCORES:
        for other in range(players):
            standings[other] = 0
    elif players:
        other, lead, best_other = players - 1, standings[0], standings[players - 1]
        while other:
            lead += standings[other] if p.sides == _TOGETHER else 0
            other, best_other = other - 1, max(best_other, standings[other])
    r.seen_lead = lead - (best_other if p.sides == _RIVALS else 0)
    r.standings_hash, p.words[FAILED_CHECK] = p.state[p.turns] if r.unknown_standings else int64(hashed), 0
    return r.seen_lead


@helper
def share_of_win(p: NativePosition, seat: int) -> float:
    winners = 0
    for other in range(p.players):
        winners += p.state[p.won + other]
    if not (p.state[p.over] and p.state[p.won + seat]):
        return 0.0
    return 1 / winners if p.sides == _RIVALS else 1.0
