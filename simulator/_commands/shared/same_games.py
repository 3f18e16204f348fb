"""Whether a saved result's settings still give its games. Its code may read more than its hashes cover."""

from collections.abc import Sequence

from simulator._analysis.summary import Summary
from simulator._engine.session import Job, Session
from simulator._errors import FairdiceError
from simulator._inputs import changed_files
from simulator._metrics.figures import Figure, known
from simulator._metrics.length import TURNS_MEAN, TURNS_MEDIAN
from simulator._metrics.sample import Sample
from simulator._metrics.scores import SCORE_MEAN
from simulator._model.design import Design
from simulator._present.document import Document

_SAMPLE, _SAMPLE_WITH_A_BOT = 20_000, 1000
_MOST_REPLAYED = 10_000_000
_MARGINS = 3  # A sample's rate lies this far from the whole run's less than once in 100 million times.


def check_same_games(session: Session, document: Document, designs: Sequence[Design], has_other_bots: bool) -> None:
    """A short run must give the same figures, and the first games of a long one figures that fit them.

    If a file of data has changed, the whole run must give the same. With other bots the figures tell nothing.
    """
    settings, by_design = document.about.settings, [] if has_other_bots else document.figures_by_design()
    changed = changed_files(settings.get("data", {}))
    cause = f"'{changed[0]}' has changed" if changed else "Something that the game reads has changed, or fairdice has"
    refusal = FairdiceError(f"{cause} since this result was made, so its games cannot be played again. Run anew.")
    if changed and (not by_design or settings["games"] > _MOST_REPLAYED):
        raise refusal
    for design, saved in zip(designs, by_design, strict=False):
        sample = _SAMPLE_WITH_A_BOT if design.has_learner else _SAMPLE
        games = settings["games"] if changed else min(settings["games"], sample)
        (tally,) = session.play_one(Job((design,), settings["seed"], games)).tallies
        found = {figure.key: figure for figure in known(Summary(Sample(design, tally, 1), detail=False).figures)}
        for old in known(saved):
            if old.key in found and not _agree(old, found[old.key], is_whole_run=games == settings["games"]):
                raise refusal


def _agree(old: Figure, new: Figure, is_whole_run: bool) -> bool:
    apart = abs(old.known_value - new.known_value)
    if is_whole_run:
        is_of_games = old.is_event or old.is_rate or old.metric in (TURNS_MEAN, SCORE_MEAN)
        return not is_of_games or apart <= 1e-9 * max(abs(old.known_value), 1)
    # A rare, huge score or length can put a mean anywhere, but not a rate or a median.
    if old.metric == TURNS_MEDIAN:
        return apart <= _MARGINS * ((new.margin or 0) + (old.margin or 0) + 1)
    return not old.is_rate or apart <= _MARGINS * (new.margin or 1)
