"""The function `simulator.report`."""

from functools import partial
from typing import Any

from simulator import _files
from simulator._analysis.study import Study
from simulator._commands.report.figures import play_report
from simulator._commands.report.words import Parts, ReportDocument, command_line, tell_report
from simulator._commands.shared import bots, studies
from simulator._commands.shared.call import Call, File
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def report(game: Any, out: File, *, effort: float | None = None, **settings: Any) -> Result:
    """Writes a balance report on a game or a study. Other keywords are those of `run`, and override the study's.

    `players` and `mistakes` may be lists. The figures are saved beside the PDF as NAME.figures.json, and returned.
    `effort` is that of the learned bot that judges cards and roles, or gives a second opinion; 0 leaves it out.
    """
    path = _files.writable(out, [".pdf"])
    game, settings = studies.from_settings(game, settings)
    call = Call(ReportDocument, {**settings, "out": path.with_name(f"{path.stem}.figures.json")})
    call.given |= {} if effort is None else {"effort": effort}
    study = Study(game, call.given, all_usual_counts=True)
    with call.session as session:
        played = play_report(session, study)
        rests_on_a_bot = played.main.has_learner or (played.cards and played.cards.design.has_learner)
        parts = Parts(played, session.warnings, bots.warnings_of(call.bot_pool, False) if rests_on_a_bot else [])
        session.progress.show("Typesetting")
        from simulator._commands.report.pdf import as_pdf

        content, warnings = as_pdf(parts, command_line(study, call.given))
    pdf = call.delivery.attempt(partial(_files.save, path, content))
    return call.finish(studies.noted(tell_report(parts, pdf).warning_of(*warnings), study))
