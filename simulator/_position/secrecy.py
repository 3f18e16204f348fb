"""What a seat sees of a game, by the names of its state."""

from dataclasses import dataclass

from simulator._compiler.program import Stepper
from simulator._errors import FairdiceError, Line, place
from simulator._machine.stepper_layout import Stop
from simulator._model.design import Design
from simulator._model.schema import HEIGHT, Leaf, Owner
from simulator._model.state import Pile, Purpose


@dataclass(frozen=True)
class Secrecy:
    open_to_all: list[str]
    open_to_owner: list[str]
    open_to_nobody: list[str]
    face_down: list[str]
    revealing_lines: list[Line]
    # By choice: the rules' variables that hold something rolled or drawn when it is put.
    seen_variables: dict[str, list[str]]
    unseen_variables: dict[str, list[str]]

    @classmethod
    def of(cls, design: Design, stepper: Stepper) -> "Secrecy":
        down = _face_down(design, stepper)
        leaves = [leaf for leaf in design.layout.schema.leaves if _is_declared(leaf) and leaf not in down]
        hidden = [leaf for leaf in leaves if leaf.hidden]
        in_objects = [f"{owner}.{field}".lstrip(".") for owner, field in stepper.seeing.face_down_fields]
        return cls(
            open_to_all=_names([leaf for leaf in leaves if not leaf.hidden]),
            open_to_owner=_names([leaf for leaf in hidden if leaf.owner is Owner.SEAT]),
            open_to_nobody=_names([leaf for leaf in hidden if leaf.owner is Owner.GAME]),
            face_down=[*_names(down), *in_objects],
            revealing_lines=stepper.seeing.revealing_lines,
            seen_variables=_variables(stepper, are_unseen=False),
            unseen_variables=_variables(stepper, are_unseen=True),
        )


def _is_declared(leaf: Leaf) -> bool:
    is_ours = leaf.path[-1] in (HEIGHT, "sits_out", "_round") or any(step.endswith("_") for step in leaf.path)
    return leaf.purpose is Purpose.POSITION and not is_ours


def _names(leaves: list[Leaf]) -> list[str]:
    return list(dict.fromkeys(leaf.name for leaf in leaves))


def _face_down(design: Design, stepper: Stepper) -> list[Leaf]:
    followed = stepper.seeing.followed.items()
    return [design.layout.schema.leaf(*path) for path, leaf in followed if leaf.is_face_down]


def _variables(stepper: Stepper, are_unseen: bool) -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for site in (site for site in stepper.sites if site.kind is Stop.QUESTION):
        for name in (name for name, is_unseen in site.chance_locals.items() if is_unseen == are_unseen):
            found.setdefault(stepper.choices[site.choice].name, {})[name] = None
    return {choice: list(names) for choice, names in found.items()}


def undecided_lists(design: Design, stepper: Stepper) -> list[Leaf]:
    """A shuffled List may as well be a layout of open tiles as a deck."""
    down = _face_down(design, stepper)
    return [leaf for leaf in down if not (leaf.hidden or isinstance(leaf.lists[-1], Pile))]


def check_decided(design: Design, stepper: Stepper) -> None:
    for leaf in undecided_lists(design, stepper):
        raise FairdiceError(
            f"{place(*leaf.lists[-1]._declared_at_)}: '{leaf.name}' is shuffled. Can the players see it? If so, "
            "declare it with face_up=True; if not, with hidden=True. The learned bot must know."
        )
