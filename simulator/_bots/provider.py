"""Finds each design its bots: a saved one, a cached one, a new one, or the base rules' bot adapted."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from simulator._bots import format_1, store
from simulator._bots.behaviour import Staleness, fits, fitted
from simulator._bots.inputs import is_head_start
from simulator._bots.jobs import Aim, TrainingJob
from simulator._bots.levels import level_of
from simulator._bots.machine import LEARNER
from simulator._bots.native.layout import PlayGames
from simulator._bots.playing import SeatedBots
from simulator._bots.trained import TrainedBot
from simulator._engine.progress import Activity
from simulator._engine.session import Session
from simulator._errors import FairdiceError, SenselessRules
from simulator._model.design import Design, Plan, changed_options
from simulator._model.learned import EXPERT, Learned
from simulator._model.parsing import spell
from simulator._position.game import USUAL_LIMIT, CompiledGame, NotCompiled
from simulator._position.secrecy import check_decided


@dataclass(frozen=True)
class BaseBot:
    """A strategy's bot for the base rules, which its bots for other rules start from."""

    strategy: Learned
    design: Design
    game: CompiledGame
    trained: TrainedBot


class Retraining(NamedTuple):
    """Of a saved bot that no longer fitted."""

    file: Path | None  # None for one that a result carries.
    cause: Staleness
    taught_for: str = ""  # If that was for other rules or players.


def learners_of(design: Design) -> list[Learned]:
    found = (strategy for strategy in design.line_up if isinstance(strategy, Learned) and design.has_learner)
    return list({strategy._identity_: strategy for strategy in found}.values())


def described(design: Design) -> str:
    plan, changed = design.plan, list(changed_options(design))
    parts = [f"players={design.players}", *(f"{name}={spell(plan.value_of(name))}" for name in changed[:6])]
    return f"{design.game.title} with {', '.join([*parts, *([f'roles={spell(plan.roles)}'] if plan.roles else [])])}"


def _as_printed(design: Design) -> Design:
    """With its own sheets. Where the printed rules make no sense, it is the design itself."""
    plan, declared = design.plan, design.game.rules._options
    files = {name: value for name, value in plan.options.items() if name in declared and declared[name]._is_file}
    with contextlib.suppress(SenselessRules):
        return replace(plan, options=files).design()
    return design


def _plays_alike(one: CompiledGame, other: CompiledGame) -> bool:
    """Whether a bot for the one can play the other as it is."""
    return (one.code_hash, one.names_hash) == (other.code_hash, other.names_hash)


class BotProvider:
    """Unless it is told the base rules, they are the first that it meets."""

    def __init__(self, session: Session, saved: Mapping[str, Sequence[TrainedBot]] | None = None) -> None:
        """With `saved`, by strategy, those bots are to play a result's games again."""
        self._session, self._saved = session, saved
        session.seater = self
        self.retrainings: list[Retraining] = []
        self._base: Design | None = None
        self._games: dict[object, CompiledGame] = {}
        self._base_bots: dict[object, BaseBot] = {}
        self._by_job: dict[str, TrainedBot] = {}

    def start_from(self, plan: Plan) -> None:
        with contextlib.suppress(SenselessRules):
            self._base = self._base or plan.design()

    def compiled(self, design: Design) -> CompiledGame:
        plan = design.plan
        rules = repr([(name, plan.stored(name)) for name in plan.rule_names])
        key = design.game, design.players, plan.roles, max(design.max_turns, USUAL_LIMIT), rules
        if key not in self._games:
            self._session.progress.show(Activity.COMPILING)
            try:
                self._games[key] = CompiledGame.of(design)
            except NotCompiled as refusal:
                raise NotCompiled(
                    f"{refusal} The learned bot needs rules that compile, also with --interpret."
                ) from None
        check_decided(design, self._games[key].stepper)
        return self._games[key]

    def base_bot(self, strategy: Learned, design: Design) -> BaseBot:
        if strategy._identity_ not in self._base_bots:
            self._base = base = self._base or design
            base = base if strategy.adapts else _as_printed(base)
            LEARNER.start_compiling()
            game = self.compiled(base)
            if strategy._file:
                trained = self._from_file(strategy._file, base)
            else:
                (trained,) = self._run([TrainingJob(game, described(base), strategy.effort, strategy.seed)])
            self._base_bots[strategy._identity_] = BaseBot(strategy._at(EXPERT), base, game, trained)
        return self._base_bots[strategy._identity_]

    def seat(self, designs: Sequence[Design]) -> None:
        wanted = [(design, strategy) for design in designs for strategy in learners_of(design)]
        found = [self._at_hand(design, strategy) for design, strategy in wanted]
        trained = iter(self._run([job for job in found if isinstance(job, TrainingJob)]))
        by_design: dict[Design, dict[object, TrainedBot]] = {design: {} for design in designs}
        for (design, strategy), bot in zip(wanted, found, strict=True):
            by_design[design][strategy._identity_] = next(trained) if isinstance(bot, TrainingJob) else bot
        for design, bots in by_design.items():
            self.seat_these(design, bots)

    def seat_these(self, design: Design, bots: Mapping[object, TrainedBot]) -> None:
        game = self.compiled(design)
        learners = {seat: each for seat, each in enumerate(design.line_up) if isinstance(each, Learned)}
        by_seat = {seat: bots[strategy._identity_] for seat, strategy in learners.items()}
        levels = {
            seat: level_of(by_seat[seat], game, each.level) for seat, each in learners.items() if each.level != EXPERT
        }
        design.bot_slot.bots = SeatedBots(
            game, tuple(map(by_seat.get, range(design.players))), design.max_turns, levels
        )

    def fresh_base_bot(self, strategy: Learned, design: Design) -> BaseBot:
        """The bot that these rules would get as the base rules."""
        first, game = self.base_bot(strategy, design).trained, self.compiled(design)
        (trained,) = self._run([TrainingJob(game, described(design), first.effort, first.seed)])
        return BaseBot(strategy._at(EXPERT), design, game, trained)

    def seat_from(self, design: Design, earlier: Design, adapts: bool) -> None:
        """Gives it the bots of an earlier design. They adapt in any case if they could not play as they are."""
        seated, game, bots = earlier.bot_slot.bots, self.compiled(design), {}
        assert isinstance(seated, SeatedBots)
        is_needed = not _plays_alike(game, seated.game)
        for strategy, trained in zip(earlier.line_up, seated.by_seat, strict=True):
            if trained and isinstance(strategy, Learned):
                must_adapt = (adapts or is_needed) and not fits(trained, game)
                bots[strategy._identity_] = self._run([self._adapting(trained, design)])[0] if must_adapt else trained
        self.seat_these(design, bots)

    def relearned(self, design: Design, earlier: Design) -> None:
        """Gives it the bots of a design with the same rules, after a long lesson."""
        seated = earlier.bot_slot.bots
        assert isinstance(seated, SeatedBots)
        pairs = zip(earlier.line_up, seated.by_seat, strict=True)
        parents = {each._identity_: trained for each, trained in pairs if trained and isinstance(each, Learned)}
        bots = self._run([self._adapting(trained, design, Aim.RELEARN) for trained in parents.values()])
        self.seat_these(design, dict(zip(parents, bots, strict=True)))

    def readapted(self, base: BaseBot) -> TrainedBot:
        """To its own rules, so that what adapting does in itself is not taken for the effect of a rule."""
        return self._run([self._adapting(base.trained, base.design)])[0]

    def _adapting(self, parent: TrainedBot, design: Design, aim: Aim = Aim.ADAPT) -> TrainingJob:
        return TrainingJob(self.compiled(design), described(design), parent.effort, parent.seed, parent, aim)

    def _at_hand(self, design: Design, strategy: Learned) -> TrainedBot | TrainingJob:
        if not strategy.adapts and _plays_alike(self.compiled(printed := _as_printed(design)), self.compiled(design)):
            design = printed
        if self._saved is not None:
            return self._from_result(self._saved.get(repr(strategy._at(EXPERT)), ()), design)
        base = self.base_bot(strategy, design)
        is_base = self.compiled(design).rules_hash == base.game.rules_hash
        return base.trained if is_base else self._adapting(base.trained, design)

    def _fitted(self, saved: TrainedBot, design: Design) -> TrainedBot | Staleness:
        game = self.compiled(design)
        self._load_learner()
        return fitted(format_1.named(saved, game), game)

    def _from_file(self, file: Path, design: Design) -> TrainedBot:
        saved = store.read(file)
        if saved.taught_for != described(design) and saved.rules_hash != self.compiled(design).rules_hash:
            if not is_head_start(saved.bot, self.compiled(design)):
                raise FairdiceError(
                    f"The bot in '{file}' is for another game: it learned {saved.taught_for}, and this is "
                    f"{described(design)}. Play that game, or teach another bot with `fairdice learn`."
                )
            self.retrainings.append(Retraining(file, Staleness.RULES, saved.taught_for))
            return self._run([self._adapting(saved, design)])[0]
        found = self._fitted(saved, design)
        if isinstance(found, TrainedBot):
            return found
        self.retrainings.append(Retraining(file, found))
        return self._run([self._adapting(saved, design, Aim.RESTORE)])[0]

    def _from_result(self, carried: Sequence[TrainedBot], design: Design) -> TrainedBot | TrainingJob:
        wanted = self.compiled(design).rules_hash, described(design)
        saved = max(carried, key=lambda bot: (bot.rules_hash == wanted[0], bot.taught_for == wanted[1]), default=None)
        found = self._fitted(saved, design) if saved else Staleness.RULES
        if isinstance(found, TrainedBot):
            return found
        if not saved or found is Staleness.RULES:
            raise FairdiceError(
                "The game has changed since this result's bot learned, so its games cannot be played again. Run anew."
            )
        self.retrainings.append(Retraining(None, found))
        return self._adapting(saved, design, Aim.RESTORE)

    def _load_learner(self) -> None:
        self._session.progress.show(Activity.COMPILING_LEARNER)
        self._session.interruptibly(partial(LEARNER.address, PlayGames))

    def _run(self, jobs: Sequence[TrainingJob]) -> list[TrainedBot]:
        left: dict[str, TrainingJob] = {}
        if jobs:
            self._load_learner()
        for job in jobs:
            if trained := self._by_job.get(job.key) or job.cached():
                self._by_job[job.key] = trained
            else:
                left[job.key] = job
        if len(left) > 1:
            self._run_side_by_side(list(left.values()))
        else:
            self._by_job |= {key: self._run_one(job) for key, job in left.items()}
        return [self._by_job[job.key] for job in jobs]

    def _run_one(self, job: TrainingJob) -> TrainedBot:
        session = self._session
        activity = "Adapting the bot" if job.parent else f"Learning (seed {job.seed})"
        pool = session.threads.pool if session.threads.slots > 1 else None
        return job.run(pool, session.stop, partial(self._show, activity))

    def _run_side_by_side(self, jobs: Sequence[TrainingJob]) -> None:
        session = self._session
        is_local = session.workers is session.threads
        tasks = (partial(job.run, None, session.stop if is_local else None) for job in jobs)
        waits = [session.workers.submit_task(task, session.stop) for task in tasks]
        for done, (job, wait) in enumerate(zip(jobs, waits, strict=True)):
            self._show(f"Adapting the bot to {len(jobs):,} variants", done / len(jobs))
            self._by_job[job.key] = wait()
            if not is_local:
                job.keep(self._by_job[job.key])

    def _show(self, activity: str, share: float) -> None:
        self._session.progress.show(activity, min(share, 0.99))


def bots_of(designs: Iterable[Design]) -> dict[TrainedBot, str]:
    """Those that are seated, each with its strategy's name."""
    return {
        trained: repr(strategy._at(EXPERT))
        for design in designs
        if isinstance(design.bot_slot.bots, SeatedBots)
        for strategy, trained in zip(design.line_up, design.bot_slot.bots.by_seat, strict=True)
        if trained and isinstance(strategy, Learned)
    }
