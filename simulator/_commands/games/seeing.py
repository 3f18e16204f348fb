"""What a seat sees, in a few lines, so that a designer can spot a slip."""

from collections.abc import Iterator, Mapping, Sequence

from simulator._compiler.program import NotCompiled
from simulator._compiler.tracing import trace_stepper
from simulator._model.design import Design
from simulator._position.secrecy import Secrecy, undecided_lists
from simulator._present.words import short_listing

_MOST_NAMES = 12


def tell_seeing(design: Design) -> list[str]:
    """Nothing for a game without choices, or one that does not compile."""
    try:
        stepper = trace_stepper(design) if design.game._choices else None
    except NotCompiled:
        stepper = None
    if not stepper:
        return []
    undecided = [leaf.name for leaf in undecided_lists(design, stepper)]
    asking = f"Shuffled, but declared neither face_up nor hidden: {_some(undecided)}. The learned bot must know which."
    return [*_lines(Secrecy.of(design, stepper)), *([asking] if undecided else [])]


def _lines(secrecy: Secrecy) -> Iterator[str]:
    kinds = {
        "Only of its own": secrecy.open_to_owner,
        "Hidden from all": secrecy.open_to_nobody,
        "Face down, until a card is drawn into view, offered or revealed": secrecy.face_down,
    }
    if not any(kinds.values()):
        yield "All of the state."
    else:
        yield f"Open to all: {_some(['the height of every pile', *secrecy.open_to_all])}."
        yield from (f"{kind}: {_some(names)}." for kind, names in kinds.items() if names)
    if lines := sorted({line for _, line in secrecy.revealing_lines}):
        yield f"It remembers what is revealed to it in line{'s' * (len(lines) > 1)} {_some(list(map(str, lines)))}."
    if secrecy.seen_variables:
        yield f"Rolled or drawn, and seen {_by_choice(secrecy.seen_variables)}. If not, draw it with hidden=True."
    if secrecy.unseen_variables:
        yield (
            f"Drawn, but not seen unless it is offered or lies in view, {_by_choice(secrecy.unseen_variables)}. "
            "To show it, call self.reveal(...)."
        )


def _by_choice(variables: Mapping[str, Sequence[str]]) -> str:
    return "; ".join(f"when it chooses “{choice}”: {_some(names)}" for choice, names in variables.items())


def _some(names: Sequence[str]) -> str:
    return short_listing(names, _MOST_NAMES)
