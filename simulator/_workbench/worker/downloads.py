"""Files to take along. They go to the browser, so the workbench writes none in the user's folders."""

import base64
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from simulator._analysis.study import Study
from simulator._commands.report.function import report
from simulator._commands.run.function import run
from simulator._commands.sheet_copy.copy import ENDINGS, SheetCopy
from simulator._errors import FairdiceError
from simulator._model.design import changed_options
from simulator._present import formats
from simulator._present.study_file import study_of, study_text
from simulator._workbench.messages import Request
from simulator._workbench.worker.answers import Replies
from simulator._workbench.worker.draft import Draft


@dataclass(frozen=True)
class Download:
    name: str
    content: str  # As base 64.
    warnings: list[str] = field(default_factory=list)


def download_of(name: str, content: bytes) -> Download:
    return Download(name, base64.b64encode(content).decode())


def download(request: Request) -> Replies:
    draft = Draft(request)
    match request.details.get("what"):
        case "study":
            yield "download", _study(request)
        case "sheet":
            yield from (("download", sheet) for sheet in _sheets(draft))
        case "report":
            yield "download", _report(draft, with_bot=bool(request.details.get("with_bot")))
        case "csv" | "xlsx" as ending:
            document = run(request.game, progress=False, **draft.live().keywords)._document
            file = Path(f"{draft.settings.plan.game.name}-figures.{ending}")
            yield "download", download_of(file.name, formats.content_of(document, file))
        case other:
            raise FairdiceError(f"There is no download '{other}'. Reload the page.")


def _study(request: Request) -> Download:
    """A study that was opened keeps its targets and sweeps, and its several numbers of players with their rules."""
    draft = Draft(request)
    opened, shown = draft.source.study, draft.settings.plan.players
    counts = sorted({shown, *opened.players}) if opened and len(opened.players) > 1 else [shown]
    study = Study(draft.source.name, draft.keywords)
    designs = {count: Draft(request, {**request.edits, "players": count}).settings.plan.design() for count in counts}
    targets = {metric: dict(ends) for metric, ends in study.targets.items()}
    for end, bounds in request.targets.items():
        for metric, bound in bounds.items():
            targets.setdefault(metric, {})[end] = bound
    written = study_of(study.settings, designs, study.mistakes, targets)
    head = {name: value for name, value in written.head.items() if name != "games" or not study.has_default_games}
    sweeps = [{name: _with_whole_paths(value) for name, value in sweep.items()} for sweep in study.sweeps]
    head |= study.study_only_keys | ({"sweep": sweeps} if sweeps else {})
    text = study_text(replace(written, head=head), folder=None)
    return download_of(f"{draft.settings.plan.game.name}-study.toml", text.encode())


def _with_whole_paths(values: object) -> object:
    if isinstance(values, list):
        return [_with_whole_paths(value) for value in values]
    is_path = isinstance(values, os.PathLike) or (isinstance(values, str) and ".py" in values)
    return str(Path(values).resolve()) if is_path else values  # type: ignore[arg-type]


def _sheets(draft: Draft) -> Iterator[Download]:
    plan, by_file = draft.settings.plan, dict[str, list[str]]()
    for name in changed_options(plan.design()):
        if "." in name:
            table = name.partition(".")[0]
            by_file.setdefault(plan.options[table].path or f"{table}.csv", []).append(name)
    if not by_file:
        raise FairdiceError("No cell differs from your sheet. Change one first.")
    for file, cells in by_file.items():
        original = Path(file)
        ending = original.suffix if original.suffix.lower() in ENDINGS else ".xlsx"
        copy = SheetCopy(plan, cells, Path(f"{original.stem}-new{ending}"))
        copied = copy.of(plan)
        yield replace(download_of(copy.path.name, copied.content), warnings=copied.warnings)


def _report(draft: Draft, with_bot: bool) -> Download:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "report.pdf")
        report(draft.source.name, file, effort=None if with_bot else 0, progress=False, **draft.keywords)
        return download_of(f"{draft.settings.plan.game.name}-report.pdf", file.read_bytes())
