"""Finds each design its bots: a saved one, a cached one, a new one, or the base rules' bot adapted."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from simulator._bots import files
from simulator._bots.course import USUAL_LIMIT, Course
from simulator._bots.graduate import Graduate
from simulator._bots.mind import Bots
from simulator._bots.teaching import Assignment
from simulator._compiler.program import NotCompiled, trace_stepper
from simulator._engine.session import Session
from simulator._errors import FairdiceError, SenselessRules
from simulator._machine import native
from simulator._machine.learner import words
from simulator._model.design import Design, Plan, changed_options
from simulator._model.learned import Learned
from simulator._model.parsing import spell


@dataclass(frozen=True)
class Lineage:
    """A strategy's bot for the base rules, which its bots for other rules start from."""

    strategy: Learned
    design: Design
    course: Course
    graduate: Graduate


def learners_of(design: Design) -> list[Learned]:
    found = (own for own in design.line_up if isinstance(own, Learned) and design.has_learner)
    return list({own._identity_: own for own in found}.values())


def described(design: Design) -> str:
    plan, changed = design.plan, list(changed_options(design))
    parts = [f"players={design.players}", *(f"{name}={spell(plan.value_of(name))}" for name in changed[:6])]
    return f"{design.game.title} with {', '.join([*parts, *([f'roles={spell(plan.roles)}'] if plan.roles else [])])}"


class Tutor:
    """Unless it is told the base rules, they are the first that it meets."""

    def __init__(self, session: Session, saved: Mapping[str, Sequence[Graduate]] | None = None) -> None:
        """With `saved`, by strategy, it teaches nothing: those bots are to play a result's games again."""
        self._session, self._saved = session, saved
        session.seater = self
        self._base: Design | None = None
        self._courses: dict[object, Course] = {}
        self._lineages: dict[object, Lineage] = {}
        self._graduates: dict[str, Graduate] = {}

    def start_from(self, plan: Plan) -> None:
        with contextlib.suppress(SenselessRules):
            self._base = self._base or plan.design()

    def course(self, design: Design) -> Course:
        plan = design.plan
        rules = repr([(name, plan.stored(name)) for name in plan.rule_names])
        key = design.game, design.players, plan.roles, max(design.max_turns, USUAL_LIMIT), rules
        if key not in self._courses:
            self._session.progress.show("Compiling")
            try:
                self._courses[key] = Course.of(design, trace_stepper(design))
            except NotCompiled as refusal:
                raise NotCompiled(
                    f"{refusal} The learned bot needs rules that compile, also with --interpret."
                ) from None
        return self._courses[key]

    def lineage(self, strategy: Learned, design: Design) -> Lineage:
        if strategy._identity_ not in self._lineages:
            self._base = base = self._base or design
            course = self.course(base)
            if strategy._file:
                graduate = _fitting(strategy, course, base)
            else:
                (graduate,) = self._taught([Assignment(course, described(base), strategy.effort, strategy.seed)])
            self._lineages[strategy._identity_] = Lineage(strategy, base, course, graduate)
        return self._lineages[strategy._identity_]

    def seat(self, designs: Sequence[Design]) -> None:
        wanted = [(design, strategy) for design in designs for strategy in learners_of(design)]
        found = [self._at_hand(*each) for each in wanted]
        taught = iter(self._taught([own for own in found if isinstance(own, Assignment)]))
        graduates = {
            (design, strategy._identity_): next(taught) if isinstance(own, Assignment) else own
            for (design, strategy), own in zip(wanted, found, strict=True)
        }
        for design in designs:
            self.seat_these(design, {own._identity_: graduates[design, own._identity_] for own in learners_of(design)})

    def seat_these(self, design: Design, graduates: Mapping[object, Graduate]) -> None:
        by_seat = tuple(graduates[own._identity_] if isinstance(own, Learned) else None for own in design.line_up)
        design.chair.mind = Bots(self.course(design), by_seat, design.max_turns)

    def fresh_lineage(self, strategy: Learned, design: Design) -> Lineage:
        """The bot that these rules would get as the base rules."""
        first, course = self.lineage(strategy, design).graduate, self.course(design)
        (graduate,) = self._taught([Assignment(course, described(design), first.effort, first.seed)])
        return Lineage(strategy, design, course, graduate)

    def seat_from(self, design: Design, earlier: Design, adapts: bool) -> None:
        """Gives it the bots of an earlier design. They adapt in any case if they could not play as they are."""
        bots, course, graduates = earlier.chair.mind, self.course(design), {}
        assert isinstance(bots, Bots)
        is_needed = (
            course.stepper.code != bots.course.stepper.code or course.by_name.keys() != bots.course.by_name.keys()
        )
        for strategy, graduate in zip(earlier.line_up, bots.by_seat, strict=True):
            if graduate and isinstance(strategy, Learned):
                must_adapt = (adapts or is_needed) and not files.fits(graduate, course)
                own = self._taught([_adapting(graduate, course, design)])[0] if must_adapt else graduate
                graduates[strategy._identity_] = own
        self.seat_these(design, graduates)

    def readapted(self, lineage: Lineage) -> Graduate:
        """To its own rules, so that what adapting does in itself is not taken for the effect of a rule."""
        return self._taught([_adapting(lineage.graduate, lineage.course, lineage.design)])[0]

    def _at_hand(self, design: Design, strategy: Learned) -> Graduate | Assignment:
        course = self.course(design)
        if self._saved is not None:
            for graduate in self._saved.get(repr(strategy), ()):
                if files.fits(graduate, course):
                    return graduate
            raise FairdiceError(
                "This result's bot does not fit the game as this fairdice compiles it, so its games cannot be "
                "played again. Run anew, or use the version of fairdice that the result names."
            )
        lineage = self.lineage(strategy, design)
        is_base = course.identity == lineage.course.identity
        return lineage.graduate if is_base else _adapting(lineage.graduate, course, design)

    def _taught(self, assignments: Sequence[Assignment]) -> list[Graduate]:
        session, left = self._session, dict[str, Assignment]()
        for own in assignments:
            if graduate := self._graduates.get(own.key) or own.cached():
                self._graduates[own.key] = graduate
            else:
                left[own.key] = own
        if assignments:
            session.progress.show("Compiling the learner, which takes half a minute the first time")
            session.aside(partial(native.driver, words.Practice))
        if len(left) > 1:
            self._teach_side_by_side(list(left.values()))
        else:
            self._graduates |= {key: self._teach(own) for key, own in left.items()}
        return [self._graduates[own.key] for own in assignments]

    def _teach(self, assignment: Assignment) -> Graduate:
        session, planned = self._session, assignment.work
        activity = "Adapting the bot" if assignment.parent else f"Learning (seed {assignment.seed})"
        pool = session.threads.pool if session.threads.slots > 1 else None
        return assignment.carry_out(pool, session.stop, lambda work: self._show(activity, work / planned))

    def _teach_side_by_side(self, assignments: Sequence[Assignment]) -> None:
        session = self._session
        is_local = session.workers is session.threads
        tasks = (partial(own.carry_out, None, session.stop if is_local else None) for own in assignments)
        waits = [session.workers.submit_task(task, session.stop) for task in tasks]
        for done, (own, wait) in enumerate(zip(assignments, waits, strict=True)):
            self._show(f"Adapting the bot to {len(assignments):,} variants", done / len(assignments))
            self._graduates[own.key] = wait()
            if not is_local:
                own.keep(self._graduates[own.key])

    def _show(self, activity: str, share: float) -> None:
        self._session.progress.show(activity, min(share, 0.99))


def _adapting(parent: Graduate, course: Course, design: Design) -> Assignment:
    return Assignment(course, described(design), parent.effort, parent.seed, parent)


def _fitting(strategy: Learned, course: Course, design: Design) -> Graduate:
    assert strategy._file
    graduate = files.read(strategy._file)
    if files.fits(graduate, course):
        return graduate
    now = described(design)
    cause = f"it learned {graduate.taught_for}, and this is {now}. Play those rules, or"
    if graduate.taught_for == now:
        cause = "the game's code, its tables or fairdice itself has changed since it learned. Please"
    raise FairdiceError(f"The bot in '{strategy._file}' is stale: {cause} teach another with `fairdice learn`.")


def graduates_of(designs: Iterable[Design]) -> dict[Graduate, str]:
    """Those that are seated, each with its strategy's name."""
    return {
        graduate: repr(strategy)
        for design in designs
        if isinstance(design.chair.mind, Bots)
        for strategy, graduate in zip(design.line_up, design.chair.mind.by_seat, strict=True)
        if graduate
    }
