"""How a game and each of its strategies would be played, for `fairdice games`."""

from dataclasses import dataclass, replace

from simulator._compiler.program import NotCompiled, Recipe
from simulator._engine.bottlenecks import Bottleneck, bottlenecks
from simulator._engine.engine import ENGINE
from simulator._engine.kernels import Kernels
from simulator._engine.session import Session
from simulator._engine.tiers import chosen_lanes
from simulator._errors import FairdiceError, SenselessRules
from simulator._metrics.selection import Selection
from simulator._model.design import Design


@dataclass(frozen=True)
class Pace:
    compiles: bool
    obstacle: str  # Why it does not compile, or else why it does not take the vector path. Empty if it does.
    warnings: tuple[str, ...] = ()
    bottlenecks: tuple[Bottleneck, ...] = ()


def survey(design: Design) -> dict[str, Pace]:
    """The pace of each strategy that can play under these rules."""
    catalogue, found = design.plan.catalogue, {}
    if catalogue.is_shipped(design.line_up):  # The tests ensure that all installed strategies take the same path.
        return dict.fromkeys(catalogue.strategies, _of_shipped(design))
    with Session(1, lanes=max(chosen_lanes(), 16)) as session:
        for name, strategy in catalogue.strategies.items():
            try:
                plan = replace(design.plan, strategies=(catalogue.strategy(strategy),))
                found[name] = _pace(session, plan.playable())
            except SenselessRules:
                continue
            except FairdiceError as refusal:
                found[name] = Pace(False, str(refusal))
    return found


def _pace(session: Session, design: Design) -> Pace:
    recipe = Recipe([design], Selection(design, detail=False))
    kernels = Kernels(recipe, ENGINE.programs(recipe), session.lanes, session.stop, session.interruptibly)
    kernels.tiers.top_tier()
    found = bottlenecks(kernels.scalar, design, kernels.pilots[design])
    return Pace(True, kernels.tiers.obstacle, tuple(kernels.warnings), tuple(found))


def _of_shipped(design: Design) -> Pace:
    """The pace of an installed game. Its numbers are small, so no pilot is needed."""
    recipe = Recipe([design], Selection(design, detail=False))
    programs = ENGINE.programs(recipe)
    programs.fitting(recipe, 1, {})
    try:
        programs.fitting(recipe, 16, {})
    except NotCompiled as refusal:
        return Pace(True, str(refusal))
    return Pace(True, "")
