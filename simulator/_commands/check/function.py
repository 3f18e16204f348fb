"""The function `simulator.check`."""

from collections.abc import Mapping
from typing import Any

from simulator._analysis.study import Study, is_study
from simulator._commands.check.document import CheckDocument
from simulator._commands.check.figures import play_check
from simulator._commands.check.words import tell_check
from simulator._commands.shared import studies
from simulator._commands.shared.call import Call, File
from simulator._errors import FairdiceError
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def check(study: File, against: File | None = None, *, effort: float | None = None, **settings: Any) -> Result:
    """A verdict for each target of a study. `result.ok` says whether all pass. Other keywords are those of `run`.

    `against` is an older version of the study, which is played on the same dice. Unless a strategy is named, the
    strongest player judges targets on cards and roles. `effort` is that of the learned bot; 0 leaves it out.
    """
    if isinstance(study, Mapping):  # A result's settings.
        against = study.get("against")
        study, settings = studies.from_settings(None, {**settings, "study": study})
    for file in (study, against):
        if file is not None and not is_study(file):
            raise FairdiceError(f"check takes a study, a .toml file with a game and targets, not '{file}'.")
    if settings.get("precision") is not None:
        raise FairdiceError(
            "check plays until each target is decided, so it takes no precision. Set max_games in the study."
        )
    call = Call(CheckDocument, settings)
    new = Study(study, call.given | ({} if effort is None else {"effort": effort}))
    old = Study(against, {}) if against else None
    if not old and not any(new.bounds.values()):
        raise FairdiceError(
            f"{study} has no min or max to check. Add [targets], with a line like seat_gap = {{ max = 0.05 }}."
        )
    with call.session as session:
        played = play_check(session, new, old)
    return call.finish(studies.noted(tell_check(played, session.warnings), new, old))
