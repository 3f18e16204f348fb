"""The figures that targets on options are about."""

from collections.abc import Collection, Iterable, Sequence

from simulator._analysis.targets import metrics_of, on_options, scope_and_metric, targeted
from simulator._commands.choices.experiments import Experimenter
from simulator._commands.choices.series import Series
from simulator._commands.choices.verdicts import OptionVerdict
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._metrics.figures import Figure
from simulator._metrics.options import FORCED, WORTH
from simulator._model.design import Design
from simulator._model.interventions import BAN, FORCE

_MODES = {WORTH: BAN, FORCED: FORCE}


class NothingOffered(FairdiceError):
    """No player was offered any option that a target is about."""


class OptionTargets:
    """Required and basic options are exempt. Without such targets it plays nothing."""

    def __init__(self, session: Session, targets: Iterable[str], design: Design, most_games: int) -> None:
        self._session, self._most_games = session, most_games
        self.targets = on_options(targets, design)
        self._modes = [mode for metric, mode in _MODES.items() if metric in metrics_of(self.targets)]
        self._experimenters: dict[object, Experimenter] = {}
        self._series: dict[tuple[Design, int], Series] = {}
        self.untested: dict[Design, list[Figure]] = {}  # The offered rates of those that its latest games hardly met.

    def experimenter(self, design: Design) -> Experimenter:
        tables = tuple((rows.form, rows.fixed_part) for rows in design.tables.values())
        key = design.game, design.players, tables, design.has_learner
        if key not in self._experimenters:
            self._experimenters[key] = Experimenter(self._session, design, list(design.game._choices), self._most_games)
        return self._experimenters[key]

    def as_played(self, design: Design) -> Design:
        """The design that experiments play, so that ordinary games can share its kernel."""
        return self.experimenter(design).noted(design) if self.targets else design

    def prepare(self, designs: Sequence[Design]) -> None:
        if self.targets:
            self._session.prepare([self.as_played(design) for design in designs])

    def affordable(self, design: Design, work: float) -> int:
        return self.experimenter(design).affordable(self._series_of(design, 0).experiments, work)

    def _wanted(self, experimenter: Experimenter) -> list[int]:
        """What a player does with a card counts only for a target that names that choice."""
        scopes, listing = {scope_and_metric(target)[0] for target in self.targets}, experimenter.listing
        return [
            number
            for number, entry in enumerate(experimenter.intervention.entries)
            if entry.choice in scopes or (scopes & {"", entry.table} and number not in listing.details)
            if not (entry.is_a_pass or number in listing.basic)
        ]

    def _series_of(self, design: Design, seed: int) -> Series:
        if (design, seed) not in self._series:
            experimenter = self.experimenter(design)
            self._series[design, seed] = Series(experimenter, design, seed, self._wanted(experimenter), self._modes)
        return self._series[design, seed]

    def figures(
        self, design: Design, seed: int, games: int, rows: Collection[tuple[str, str]] | None = None
    ) -> list[Figure]:
        """Of all options, or of some rows by their table and name."""
        if not self.targets:
            return []
        if rows is not None:
            return self._of_rows(design, seed, games, rows)
        tested = self._series_of(design, seed).tested(games)
        for target in self.targets:
            if not targeted((figure for option in tested for figure in option.figures), [target]):
                scope, metric = scope_and_metric(target)
                choice = next(iter(design.game._choices))
                raise NothingOffered(
                    f"No player was offered {f'any of “{scope}”' if scope else 'anything'}, so the target {target} "
                    f"cannot be judged. `fairdice choices` lists what is. Name a choice, as in {choice}.{metric}."
                )
        self.untested[design] = [option.offered for option in tested if option.verdict is OptionVerdict.NOT_TESTED]
        free = (
            figure for option in tested if option.verdict is not OptionVerdict.REQUIRED for figure in option.figures
        )
        return targeted(free, self.targets)

    def _of_rows(self, design: Design, seed: int, games: int, rows: Collection[tuple[str, str]]) -> list[Figure]:
        experimenter = self.experimenter(design)
        entries = experimenter.intervention.entries
        numbers = [at for at in self._wanted(experimenter) if (entries[at].table, entries[at].name) in rows]
        tested = Series(experimenter, design, seed, numbers, self._modes).tested(games) if numbers else []
        return targeted((figure for option in tested for figure in option.figures), self.targets)
