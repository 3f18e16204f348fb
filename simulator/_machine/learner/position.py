"""Moves a stepper on, and tells what a player sees where it has stopped and what that is worth for certain."""

from numba import int64, uint64

from simulator._machine.calls import Memory
from simulator._machine.jit import call_at, helper, mix, pointer_to, routine, struct, words_at
from simulator._machine.layout import FAILED_CHECK, KEYS_HIGH, KEYS_LOW
from simulator._machine.learner import words as w
from simulator._machine.learner.floats import doubles_at
from simulator._machine.learner.words import Aims, Brain, Stage, TallyRow
from simulator._model.schema import SEAT

sites_at, arrays_at = pointer_to(struct(w.SiteRow)), pointer_to(struct(w.ArrayRow))
tallies_at, ladders_at = pointer_to(struct(w.TallyRow)), pointer_to(struct(w.Ladder))
_RIVALS, _TOGETHER = int(w.Sides.RIVALS), int(w.Sides.TOGETHER)


@helper
def step(s: Stage, entry: int, look: int) -> int:
    return call_at(s.advance, (s.cells + 8 * s.state, s.cells, s.data, int64(entry), int64(look)))


@helper
def go_on(s: Stage, entry: int, last_turn: int) -> None:
    """Plays for real, to the next question."""
    cells = words_at(s.cells)
    if entry < w.FIRST_SITE:
        cells[w.DECISIONS], cells[w.TURN_NOTED], cells[FAILED_CHECK] = 0, -1, 0
        cells[w.QUIET_SINCE] = cells[w.QUIET_UNTIL] = -1
        cells[w.LONGEST_QUIET] = cells[w.STALLED] = 0
    cells[w.LAST_TURN] = last_turn
    cells[w.SITE] = step(s, entry, w.PLAY)
    cells[w.QUESTIONS] = cells[w.QUESTIONS] + 1 if cells[w.TURN_NOTED] == cells[s.turns] else 0
    cells[w.TURN_NOTED] = cells[s.turns]


@helper
def luck(s: Stage, draw: int) -> int:
    """Chance of the player's own, below 2**62. It tells nothing of the dice."""
    cells = words_at(s.cells)
    key = mix(uint64(cells[KEYS_HIGH] << 32 ^ cells[KEYS_LOW]))
    question = mix(key + uint64(cells[w.TURN_NOTED] << 32 ^ cells[w.QUESTIONS]))
    return int64(mix(question + uint64(draw)) >> uint64(2))


@helper
def copy(target: Memory, source: Memory, count: int) -> None:
    for at in range(count):
        words_at(target)[at] = words_at(source)[at]


@helper
def save_or_restore(s: Stage, site: int, restores: bool) -> None:
    """All that a look ahead from this question could spoil."""
    cells, row, saved = words_at(s.cells), sites_at(s.sites)[site], s.saved
    for index in range(row.first_array - 1, row.last_array):
        place, count = s.cells + 8 * s.state, s.state_words
        if index >= row.first_array:
            array = arrays_at(s.arrays)[index]
            place, count = s.cells + 8 * array.word, cells[s.frame + array.length_slot]
        copy(place if restores else saved, saved if restores else place, count)
        saved += 8 * count
        cells[w.WORK] += 4 + count // 8


@helper
def round_the_table(seat: int, viewer: int, players: int) -> int:
    return seat - viewer + (players if seat < viewer else 0)


@routine
def find_lead(s: Stage, viewer: int, look: int) -> int:
    """Also notes each seat's standing. One that the viewer may not know counts as 0."""
    cells, lead, hashed = words_at(s.cells), 0, uint64(0)
    if s.has_standing:
        best_other = -(1 << 61)
        for seat in range(s.players):
            cells[w.ANSWER], cells[w.BARRED], cells[w.STANDING] = seat, 0, 0
            step(s, w.STANDING_ENTRY, look)
            standing = min(max(cells[w.STANDING], -(1 << 40)), 1 << 40)
            cells[w.SEEN_STANDINGS + round_the_table(seat, viewer, s.players)] = standing
            hashed = mix(hashed + uint64(standing))
            lead += standing if seat == viewer or s.sides == _TOGETHER else 0
            best_other = best_other if seat == viewer else max(best_other, standing)
        lead -= best_other if s.sides == _RIVALS else 0
        cells[w.WORK] += 5 * s.players
    cells[w.SEEN_LEAD], cells[w.STANDINGS_HASH], cells[FAILED_CHECK] = lead, int64(hashed), 0
    return lead


@helper
def note_quiet(s: Stage, aims: Aims) -> int:
    """Once a turn. Returns for how many turns no standing has changed."""
    cells, turns = words_at(s.cells), words_at(s.cells)[s.turns]
    if turns != cells[w.QUIET_UNTIL]:
        find_lead(s, 0, w.LOOK)
        if cells[w.QUIET_SINCE] < 0 or cells[w.STANDINGS_HASH] != cells[w.QUIET_HASH]:
            cells[w.QUIET_SINCE], cells[w.QUIET_HASH] = turns, cells[w.STANDINGS_HASH]
        cells[w.STALLED] += max(turns - max(cells[w.QUIET_UNTIL], cells[w.QUIET_SINCE] + int64(aims.bearing)), 0)
        cells[w.QUIET_UNTIL] = turns
        cells[w.LONGEST_QUIET] = max(cells[w.LONGEST_QUIET], turns - cells[w.QUIET_SINCE])
    return turns - cells[w.QUIET_SINCE]


@helper
def aims_of(b: Brain) -> Aims:
    own = doubles_at(b.aims)
    return Aims(own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7], own[8], own[9], own[10])


@helper
def certain_worth(s: Stage, aims: Aims, lead: int) -> float:
    cells = words_at(s.cells)
    time = aims.turn * cells[s.turns] + aims.decision * cells[w.DECISIONS] + aims.stall * cells[w.STALLED]
    return aims.lead * lead - time


@helper
def share_of_win(s: Stage, seat: int) -> float:
    cells, winners = words_at(s.cells), 0
    for other in range(s.players):
        winners += cells[s.won + other]
    if not (cells[s.over] and cells[s.won + seat]):
        return 0.0
    return 1 / winners if s.sides == _RIVALS else 1.0


@helper
def final_worth(s: Stage, aims: Aims, seat: int, lead: int) -> float:
    """Never finishing is worse than losing, whatever the score."""
    outcome = aims.win * (share_of_win(s, seat) - aims.par)
    if words_at(s.cells)[s.over]:
        return outcome + certain_worth(s, aims, lead)
    return outcome + certain_worth(s, aims, lead if aims.win else min(lead, 0)) - aims.unfinished


@helper
def _tally(s: Stage, row: TallyRow, viewer: int) -> None:
    cells, counts = words_at(s.cells), row.target + 1 + w.FIRST_ITEMS
    length = row.capacity if row.length_place < 0 else min(cells[row.length_place], row.capacity)
    for place in range(row.target, counts + row.kinds):
        cells[place] = 0
    for at in range(length):
        item = cells[row.first + at]
        if row.is_of_seats and item >= 0:
            item = round_the_table(item, viewer, s.players)
        cells[counts + (item & row.kinds - 1)] += 1
        cells[row.target] = item + 1
        if at < w.FIRST_ITEMS:
            cells[row.target + 1 + at] = item + 1
    cells[w.WORK] += 10 + 2 * length + row.kinds // 8


@helper
def see(s: Stage, b: Brain, viewer: int, view: int, barred: int, seen: Memory) -> None:
    """Writes the inputs. What is veiled is 0."""
    cells, places = words_at(s.cells), words_at(b.places + 8 * viewer * b.inputs)
    veils, barred = words_at(b.veils + 8 * view * (b.inputs + b.tallies)), barred | w.ALWAYS
    cells[w.SEEN_SITE], cells[w.SEEN_SEAT] = view, viewer
    cells[w.SEEN_MOVER] = round_the_table(cells[s.state + SEAT], viewer, s.players)
    for at in range(b.tallies):
        if not veils[b.inputs + at] & barred:
            _tally(s, tallies_at(b.tally_rows)[viewer * b.tallies + at], viewer)
    for at in range(b.inputs):
        words_at(seen)[at] = cells[places[at]] & -int64(not veils[at] & barred)
    cells[w.WORK] += b.inputs
    for at in range(b.inputs if b.survey else 0):
        row, number = words_at(b.survey + 8 * w.SURVEY_WORDS * at), words_at(seen)[at]
        row[w.HASH] = int64(mix(uint64(row[w.HASH] + number)))
        if not veils[at] & barred:
            row[w.LEAST], row[w.MOST] = min(row[w.LEAST], number), max(row[w.MOST], number)
        cells[w.WORK] += 2
