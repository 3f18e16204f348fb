"""The search behind `tune`: candidates in rank order, each played only until its verdict is clear."""

import math
from collections.abc import Iterable

from simulator._analysis.feel.measuring import with_feel
from simulator._analysis.playing import summarise
from simulator._analysis.settings import Settings
from simulator._analysis.targets import Targets, bounds_of, stalls, targeted, worst
from simulator._analysis.verdicts import Verdict
from simulator._commands.choices.targets import OptionTargets
from simulator._commands.tune.candidates import Candidate, Trial
from simulator._engine.session import Job, Session
from simulator._metrics import intervals
from simulator._metrics.figures import Figure
from simulator._metrics.length import UNFINISHED_RATE
from simulator._model.chance import MASK_64, mix

SHOWN = 3  # Winners, or nearest misses.
_CAUTION = 2  # Twice the 95% margin: a search looks so often that the plain one would drop good candidates.
_BATCH, _GROWTH = 250, 4
_LEARNED_BATCH = 4  # Each needs a bot of its own.


def fresh_seed(seed: int, attempt: int = 1) -> int:
    return mix(seed + attempt & MASK_64)


def verdict_on(figures: list[Figure], targets: Targets, caution: float) -> Verdict:
    if stalls(figures, targets) and not (UNFINISHED_RATE in targets and caution):
        return Verdict.FAIL
    return worst(bounds_of(targets, figure).verdict(figure, caution) for figure in targeted(figures, targets))


def has_met_in_the_search(candidate: Candidate, targets: Targets) -> bool:
    """Whether the values met the targets, whatever their intervals."""
    return all(verdict_on(trial.searched, targets, 0) is Verdict.PASS for trial in candidate.trials)


class GridSearch:
    def __init__(self, session: Session, settings: Settings, targets: Targets, option_targets: OptionTargets) -> None:
        self.session, self.settings, self.targets, self._option_targets = session, settings, targets, option_targets
        self.fresh_seed = fresh_seed(settings.seed)
        self.tried: list[Candidate] = []
        self._confirmations = 0

    def best(self, candidates: list[Candidate]) -> list[Candidate]:
        """The best ranked that meet the targets on fresh dice too; if none does, the nearest misses."""
        winners: list[Candidate] = []
        first_designs = [trial.design for candidate in candidates[: 8 * _BATCH] for trial in candidate.trials]
        size = _LEARNED_BATCH if self.settings.feel or any(design.has_learner for design in first_designs) else _BATCH
        self.session.prepare(first_designs if size == _BATCH else (), self.settings.detail)
        for start in range(0, len(candidates), size):
            batch = candidates[start : start + size]
            self.tried += batch
            self._play_more(trial for candidate in batch for trial in candidate.trials if not trial.searched)
            for candidate in batch:
                while candidate.verdict is Verdict.UNDECIDED and any(trial.is_open for trial in candidate.trials):
                    self._play_more(candidate.trials)
                if candidate.verdict is Verdict.PASS and self._confirmed(candidate):
                    winners.append(candidate)
                    if len(winners) == SHOWN:
                        return winners
        if winners:
            return winners
        nearest = sorted(self.tried, key=self._miss)[:SHOWN]
        return [candidate for candidate in nearest if self._confirmed(candidate)] or sorted(nearest, key=self._miss)

    def _miss(self, candidate: Candidate) -> float:
        misses = []
        for trial in candidate.trials:
            misses += [bounds_of(self.targets, figure).miss(figure) for figure in targeted(trial.figures, self.targets)]
            if stalls(trial.figures, self.targets):
                misses.append(1.0)
        return sum(misses)

    def _play_more(self, trials: Iterable[Trial]) -> None:
        settings, most = self.settings, self.settings.games
        undecided = [trial for trial in dict.fromkeys(trials) if trial.is_open]
        self._option_targets.prepare([trial.design for trial in undecided])
        jobs = []
        for trial in undecided:
            done = trial.tally.games
            wanted = min(done * _GROWTH or max(min(most // 64, 1000), 50), most)
            jobs.append(Job((trial.design,), settings.seed, wanted - done, done, settings.detail))
        for trial, played in zip(undecided, self.session.play(jobs), strict=True):
            trial.tally.merge(played.tallies[0])
            summary = summarise(settings, trial.design, trial.tally)
            may_pass = verdict_on(summary.figures, self.targets, _CAUTION) is not Verdict.FAIL
            trial.searched = (with_feel(self.session, settings, summary) if may_pass else summary).figures
            trial.searched += self._option_targets.figures(trial.design, settings.seed, trial.tally.games)
            # With all its games played, a candidate whose values meet the targets goes on to fresh dice.
            trial.verdict = verdict_on(trial.searched, self.targets, 0 if trial.tally.games == most else _CAUTION)

    def _confirmed(self, candidate: Candidate) -> bool:
        """The whole interval must meet the targets. Each try is a further chance to be lucky, so each is stricter."""
        self._confirmations += 1
        settings, tries = self.settings, math.comb(self._confirmations + 1, 2)  # Their inverses add up to 2.
        caution = intervals.critical(max(settings.games, 2), tries) / intervals.critical(max(settings.games, 2))
        trials = [trial for trial in candidate.trials if not trial.confirmed]
        jobs = [Job((trial.design,), self.fresh_seed, settings.games, detail=settings.detail) for trial in trials]
        for trial, played in zip(trials, self.session.play(jobs), strict=True):
            summary = summarise(settings, trial.design, played.tallies[0])
            trial.confirmed = with_feel(self.session, settings, summary, self.fresh_seed).figures
            trial.confirmed += self._option_targets.figures(trial.design, self.fresh_seed, settings.games)
            trial.verdict = verdict_on(trial.confirmed, self.targets, caution)
        return candidate.verdict is Verdict.PASS
