"""An experiment on a question: can the other seats tell its answer from what they see next?"""

from collections.abc import Iterator, Sequence

from simulator._machine import layout
from simulator._machine.stepper_layout import BARRED_BY_SEAT, FAULT, OPTION, OPTION_NUMBERS
from simulator._position.compiled import CompiledPosition

_MOST_OPTIONS, _DEALS = 12, 3


def is_open(cases: Sequence[CompiledPosition]) -> bool:
    """The cases are positions at one site. Two answers must never look alike, whatever the onlooker has not seen."""
    for at, case in enumerate(cases):
        players, others = case.game.players, [cases[(at + step) % len(cases)] for step in range(_DEALS)]
        onlooker = (case.registers.asked + 1 + at % (players - 1)) % players
        answers: dict[bytes, bytes] = {}
        for other in others:
            for sight, answer in _sights(_with_secrets_of(case, other, onlooker), onlooker):
                if answers.setdefault(sight, answer) != answer:
                    return False
    return True


def _with_secrets_of(case: CompiledPosition, other: CompiledPosition, onlooker: int) -> CompiledPosition:
    trial, state = case.copy(), case.game.state
    unseen = ~case.known_to(onlooker) & state.in_use(case.state) & state.in_use(other.state)
    trial.state[: state.size][unseen] = other.state[: state.size][unseen]
    trial.words[[layout.KEYS_LOW, layout.KEYS_HIGH]] = other.words[[layout.KEYS_LOW, layout.KEYS_HIGH]]
    barred = int(case.words[BARRED_BY_SEAT + onlooker])
    for local, mask in case.site.live.items():
        if mask & barred and local.is_whole and local.first_word is None:
            trial.frame[local.slot] = other.frame[local.slot]
        elif mask & barred and local.is_whole and case.frame[local.slot] == other.frame[local.slot]:
            items = slice(local.first_word, (local.first_word or 0) + int(case.frame[local.slot]))
            trial.words[items] = other.words[items]
    return trial


def _sights(case: CompiledPosition, onlooker: int) -> Iterator[tuple[bytes, bytes]]:
    """For some answers: all that the onlooker then sees, and the answer's numbers."""
    for answer in range(min(case.registers.options, _MOST_OPTIONS)):
        trial, state = case.copy(), case.game.state
        trial.registers.answer = answer
        trial.play_on()
        if trial.registers.site != FAULT:
            is_seen = trial.known_to(onlooker) & state.in_use(trial.state)
            sight = (trial.state[: state.size] * is_seen).tobytes() + repr(trial.locals_seen_by(onlooker)).encode()
            yield sight, trial.words[OPTION : OPTION + OPTION_NUMBERS].tobytes()
