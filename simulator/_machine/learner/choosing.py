"""Answers a question: tries each answer as far as the chooser may look, and values the position that it leads to."""

from typing import NamedTuple

from simulator._machine.calls import Memory
from simulator._machine.jit import helper, routine, words_at
from simulator._machine.layout import FAILED_CHECK
from simulator._machine.learner import position
from simulator._machine.learner import words as w
from simulator._machine.learner.floats import doubles_at
from simulator._machine.learner.network import ROW_BYTES, add_pairs, entry_of, first_layer, output
from simulator._machine.learner.position import copy, ladders_at, luck, save_or_restore, sites_at, step
from simulator._machine.learner.words import Aims, Brain, Stage

_MIXES, _REROLLS, _IGNORES_ORDER = int(w.Habit.MIXES), int(w.Habit.REROLLS), int(w.Habit.IGNORES_ORDER)
_THROWS, _QUESTION = int(w.Habit.THROWS), int(w.Stop.QUESTION)
_TURNS_AHEAD = 64  # A look that meets neither dice nor a question ends here.
_LONG_TURN = 300  # Questions. From here on, as in too long a game, some answers are random: a bot must not stall.
_BEARINGS, _EXPLORE_A_DEGREE = 3, 3.5
_RESTLESS, _BOLDER = w.PARTS // 4, 9
_MOST_GROUPED, _MOST_PASSES = 64, 3
_WORK_A_LOOK, _WORK_A_VALUE, _WORK_A_PAIR = 30, 75, 8
_NEVER = -1e300


class Asked(NamedTuple):
    site: int
    seat: int
    options: int
    habit: int


@helper
def _value(s: Stage, b: Brain, seen: Memory) -> float:
    """The later answers differ from the first in a few inputs, and only those are added up again."""
    cells, base, sums = words_at(s.cells), s.seen + 16 * s.width, s.layers + 2 * ROW_BYTES
    now, before, ladders, count = words_at(seen), words_at(base), ladders_at(b.ladders), 0
    is_first, changed, changes = not cells[w.HAS_BASE], words_at(s.seen + 24 * s.width), 0
    for at in range(b.inputs):
        changed[changes] = at
        changes += now[at] != (0 if is_first else before[at])
    for index in range(changes):
        at = changed[index]
        count = add_pairs(s.pairs, count, entry_of(ladders[at], now[at]), 1.0)
        if not is_first:
            count = add_pairs(s.pairs, count, entry_of(ladders[at], before[at]), -1.0)
    start = s.layers
    if is_first:
        copy(base, seen, b.inputs)
        start, sums, cells[w.HAS_BASE] = b.weights + w.BIAS_ROW * ROW_BYTES, s.layers, 1
    first_layer(b.weights, s.pairs, count, start, sums)
    cells[w.WORK] += _WORK_A_VALUE + _WORK_A_PAIR * count
    return output(b.weights, sums, position.aims_of(b).squash != 0)


@helper
def _show_answer(s: Stage, asked: Asked, is_shown: bool) -> None:
    cells, row = words_at(s.cells), sites_at(s.sites)[asked.site]
    cells[w.SEEN_CHOICE] = row.choice + 1 if is_shown else 0
    if not row.is_subset:
        for at in range(w.OPTION_NUMBERS):
            cells[row.area + at] = cells[w.OPTION + at] if is_shown else 0
        return
    for at in range(w.SUBSET_WORDS):
        cells[row.area + at] = 0
    for at in range(asked.options if is_shown else 0):
        flag = cells[w.FLAGS + at]
        cells[row.area + (w.CHOSEN if flag else w.LEFT) + (cells[w.ITEMS + at] & w.KINDS_OF_ITEM - 1)] += 1
        cells[row.area + w.CHOSEN_COUNT] += flag
        if at < w.FLAGS_SEEN:
            cells[row.area + w.FIRST_FLAGS + at] = flag
    cells[w.WORK] += 20 + 2 * asked.options


@helper
def _show_quiet(s: Stage, aims: Aims) -> None:
    cells = words_at(s.cells)
    is_quiet = aims.stall > 0 and cells[w.STANDINGS_HASH] == cells[w.QUIET_HASH]
    cells[w.SEEN_QUIET] = cells[w.QUIET_UNTIL] - cells[w.QUIET_SINCE] if is_quiet else 0


@helper
def _throw(s: Stage, asked: Asked) -> None:
    """With made-up dice, and no further than the turn's end."""
    cells = words_at(s.cells)
    cells[w.LOADED], cells[w.THROWS], cells[w.LAST_TURN] = w.LAST_FACES, w.MOST_THROWS, cells[s.turns]
    step(s, asked.site, w.LOOK)
    cells[w.LOADED] = cells[w.THROWS] = 0
    copy(s.cells + 8 * s.thrown, s.cells + 8 * s.state, s.position_words)
    copy(s.cells + 8 * (s.frame + s.frame_words), s.cells + 8 * s.frame, s.frame_words)
    cells[w.WORK] += (s.position_words + s.frame_words) // 8
    save_or_restore(s, asked.site, True)


@routine
def _weigh(s: Stage, b: Brain, asked: Asked, answer: int) -> bool:
    """Tries an option, or the subset in the flags. Returns whether it is the best so far."""
    cells, notes, row, aims = words_at(s.cells), doubles_at(s.notes), sites_at(s.sites)[asked.site], position.aims_of(b)
    cells[w.ANSWER], cells[w.VIEWER], cells[w.BARRED] = answer, asked.seat, cells[w.BARS + asked.seat]
    cells[w.SEEN_ASKED], is_shown, looks = 0, True, not (row.is_blind or asked.habit & _REROLLS)
    barred, view = cells[w.BARRED], w.NOWHERE if row.is_blind else s.site_count + asked.site
    if looks:
        view = step(s, asked.site, w.LOOK)
        barred, reached = cells[w.BARRED], sites_at(s.sites)[view]
        is_shown = row.is_subset != 0 or reached.carries >> min(row.choice, 62) & 1 != 0
        if reached.kind == _QUESTION:
            cells[w.SEEN_ASKED] = 1 + position.round_the_table(cells[w.ASKED], asked.seat, s.players)
    elif not row.is_subset:
        step(s, asked.site, w.DESCRIBE)
    elif asked.habit & _THROWS:
        _throw(s, asked)
    if looks or not cells[w.TRIED]:
        position.find_lead(s, asked.seat, w.LOOK)
    ends = view == w.FAULT or (view == w.END and cells[s.over] != 0)
    certain = worth = position.certain_worth(s, aims, cells[w.SEEN_LEAD])
    if view == w.FAULT:  # Chosen, so that the designer hears of it.
        worth = -_NEVER
    elif ends:
        worth = position.final_worth(s, aims, asked.seat, cells[w.SEEN_LEAD])
    else:
        seen = s.seen + 8 * s.width * (1 - cells[w.BEST_SEEN])
        _show_quiet(s, aims)
        _show_answer(s, asked, is_shown)
        position.see(s, b, asked.seat, max(view, w.NOWHERE), barred, seen)
        worth += aims.scale * _value(s, b, seen)
    if looks:
        save_or_restore(s, asked.site, True)

    score = worth
    if asked.habit & _MIXES:  # With this noise, the best is drawn as by a softmax.
        score += aims.temperature * doubles_at(s.noise)[luck(s, 8 + cells[w.TRIED]) % w.NOISES]
    cells[w.TRIED] += 1
    cells[w.WORK] += _WORK_A_LOOK
    if answer < w.MOST_CANDIDATES:
        notes[w.FIRST_WORTH + answer] = worth
    if not score > notes[w.TOP_SCORE]:
        return False
    notes[w.TOP_SCORE], notes[w.WORTH], notes[w.CERTAIN] = score, worth, certain
    cells[w.BEST], cells[w.BEST_ENDS], cells[w.BEST_SEEN] = answer, ends, 1 - cells[w.BEST_SEEN]
    cells[w.BEST_ASKS] = cells[w.SEEN_ASKED]
    copy(s.best_flags, s.cells + 8 * w.FLAGS, asked.options if row.is_subset else 0)
    return True


@helper
def _search_options(s: Stage, b: Brain, asked: Asked) -> None:
    """Of very many, as in a bid of any size, it tries some evenly spaced and then closes in on the best."""
    cells, low, high = words_at(s.cells), 0, asked.options
    while True:
        stride = 1 if high - low <= w.MOST_CANDIDATES else (high - low) // 64
        for index in range((high - low + 2 * stride - 2) // stride):
            _weigh(s, b, asked, min(low + index * stride, high - 1))
        if stride == 1:
            return
        low, high = max(cells[w.BEST] - stride, 0), min(cells[w.BEST] + stride, asked.options)


@helper
def _mask(s: Stage, count: int) -> int:
    """Under which a subset's worth is noted."""
    if count > 10:
        return w.MOST_CANDIDATES
    mask = 0
    for at in range(count):
        mask |= words_at(s.cells)[w.FLAGS + at] << at
    return mask


@helper
def _try_all_subsets(s: Stage, b: Brain, asked: Asked) -> bool:
    """Of equal items it chooses the first ones. Returns False if there are too many subsets."""
    cells, count, subsets = words_at(s.cells), asked.options, 1
    if count > _MOST_GROUPED:
        return False
    head, rank = words_at(s.groups), words_at(s.groups + 8 * _MOST_GROUPED)
    size, taken = words_at(s.groups + 16 * _MOST_GROUPED), words_at(s.groups + 24 * _MOST_GROUPED)
    for at in range(count):
        first = 0 if asked.habit & _IGNORES_ORDER else at
        while cells[w.ITEMS + first] != cells[w.ITEMS + at]:
            first += 1
        size[at] = taken[at] = 0
        head[at], rank[at] = first, size[first]
        size[first] += 1
    for at in range(count):
        subsets = min(subsets * (size[at] + 1), w.MOST_SUBSETS + 1)
    for _ in range(subsets if subsets <= w.MOST_SUBSETS else 0):
        for at in range(count):
            cells[w.FLAGS + at] = rank[at] < taken[head[at]]
        _weigh(s, b, asked, _mask(s, count))
        for at in range(count):
            taken[at] = taken[at] + 1 if taken[at] < size[at] else 0
            if taken[at]:
                break
    return subsets <= w.MOST_SUBSETS


@helper
def _climb(s: Stage, b: Brain, asked: Asked) -> None:
    """From none or all of the items, it changes one at a time while that helps."""
    cells, count = words_at(s.cells), asked.options
    for flag in range(2):
        for at in range(count):
            cells[w.FLAGS + at] = flag
        _weigh(s, b, asked, _mask(s, count))
    copy(s.cells + 8 * w.FLAGS, s.best_flags, count)
    for _ in range(_MOST_PASSES):
        has_improved = False
        for at in range(count):
            cells[w.FLAGS + at] ^= 1
            if _weigh(s, b, asked, _mask(s, count)):
                has_improved = True
            else:
                cells[w.FLAGS + at] ^= 1
        if not has_improved:
            return


@routine
def take_stock(s: Stage, b: Brain, seat: int) -> None:
    """Values the present position for a seat that is not asked, and leaves notes as on an answer."""
    cells, notes, aims = words_at(s.cells), doubles_at(s.notes), position.aims_of(b)
    notes[w.CERTAIN] = position.certain_worth(s, aims, position.find_lead(s, seat, w.LOOK))
    copy(s.cells + 8 * (s.frame + s.frame_words), s.cells + 8 * s.frame, s.frame_words)
    cells[w.SEEN_ASKED] = 1 + position.round_the_table(cells[w.ASKED], seat, s.players)
    cells[w.SEEN_CHOICE] = cells[w.HAS_BASE] = cells[w.BEST_ENDS] = cells[w.BEST_SEEN] = 0
    _show_quiet(s, aims)
    position.see(s, b, seat, cells[w.SITE], cells[w.BARS + seat], s.seen)
    notes[w.WORTH] = notes[w.INTENDED_WORTH] = notes[w.CERTAIN] + aims.scale * _value(s, b, s.seen)


@routine
def choose(s: Stage, b: Brain, explore: int) -> bool:
    """Leaves the answer for the stepper, and notes on it. Returns False if there was nothing to choose."""
    cells, notes = words_at(s.cells), doubles_at(s.notes)
    asked = Asked(cells[w.SITE], cells[w.ASKED], cells[w.OPTIONS], words_at(b.habits)[cells[w.SITE]])
    is_subset = sites_at(s.sites)[asked.site].is_subset
    cells[w.ANSWER] = cells[w.BEST] = cells[w.TRIED] = cells[w.HAS_BASE] = 0
    if asked.options + is_subset <= 1:
        return False
    cells[w.DECISIONS] += 1
    cells[w.LAST_TURN], notes[w.TOP_SCORE] = max(cells[s.turns], cells[s.round]) + _TURNS_AHEAD, _NEVER
    save_or_restore(s, asked.site, False)
    aims = position.aims_of(b)
    is_stuck = position.note_quiet(s, aims) > _BEARINGS * aims.bearing and aims.stall > 0
    if asked.habit & _REROLLS:
        copy(s.cells + 8 * (s.frame + s.frame_words), s.cells + 8 * s.frame, s.frame_words)
    if not is_subset:
        _search_options(s, b, asked)
    elif not _try_all_subsets(s, b, asked):
        _climb(s, b, asked)
    notes[w.INTENDED_WORTH] = notes[w.WORTH]

    if explore and asked.habit & _MIXES:  # The worth of an answer that has gone out of use must not go stale.
        explore = max(explore, int(_EXPLORE_A_DEGREE * aims.temperature * w.PARTS))
    if explore and asked.options == 2 and not is_subset and cells[w.QUESTIONS]:
        # Whether to go on, as a rule. What lies beyond its habit is reached only by several tries running.
        explore = max(explore, min(_BOLDER * explore, _RESTLESS))
    if is_stuck or cells[s.turns] > b.patience or cells[w.QUESTIONS] > _LONG_TURN:
        explore = max(explore, _RESTLESS)
    if explore and luck(s, 0) % w.PARTS < explore and notes[w.WORTH] < -_NEVER:
        for at in range(asked.options if is_subset else 0):
            cells[w.FLAGS + at] = luck(s, -1 - at) & 1
        notes[w.TOP_SCORE] = _NEVER
        _weigh(s, b, asked, _mask(s, asked.options) if is_subset else luck(s, 1) % asked.options)
    save_or_restore(s, asked.site, True)
    _show_answer(s, asked, False)
    copy(s.cells + 8 * w.FLAGS, s.best_flags, asked.options if is_subset else 0)
    cells[w.ANSWER], cells[w.ASKED], cells[w.OPTIONS], cells[FAILED_CHECK] = cells[w.BEST], asked.seat, asked.options, 0
    return True


@helper
def best_of_flagged(s: Stage, b: Brain, flags: Memory) -> int:
    """After `choose`, and with the same noise."""
    cells, best, top = words_at(s.cells), 0, _NEVER
    temperature = position.aims_of(b).temperature if words_at(b.habits)[cells[w.SITE]] & _MIXES else 0.0
    for at in range(cells[w.OPTIONS]):
        score = doubles_at(s.notes)[w.FIRST_WORTH + at] + temperature * doubles_at(s.noise)[luck(s, 8 + at) % w.NOISES]
        if words_at(flags)[at] and score > top:
            best, top = at, score
    return best
