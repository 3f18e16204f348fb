"""`report`: all of it, as a PDF to hand to a publisher."""

import json
import os
import tempfile
from itertools import pairwise, product
from pathlib import Path
from typing import Any

from simulator import _files
from simulator import _words as words
from simulator._document import Document
from simulator._model.parsing import as_list, spell
from simulator._report.gather import Findings, gather
from simulator._report.study import Study
from simulator._results.result import Result

_DRAWN_WIDTH = 8.0  # Inches. Pictures are drawn wider and shrunk, so that their letters match the text's.
_SCALES = list(product((1, 1.06, 0.94, 1.12, 0.88, 1.18, 1.24), (1, 0.93, 0.86, 0.8)))  # Of the text and the pictures.
_WELL_FILLED = 0.68  # Of a page's height.
_FLAGS = ("players", "strategy", "mistakes", "games", "precision", "seed", "max_turns", "seconds_per_turn")


def report(game: Any, out: str | os.PathLike[str], **settings: Any) -> Result:
    """Writes a balance report on a game or a study. Other keywords are those of `run`, and override the study's.

    `players` and `mistakes` may be lists. The figures are saved beside the PDF as NAME.figures.json, and returned.
    """
    path = _files.writable(out, [".pdf"])
    figures = _files.writable(path.with_name(f"{path.stem}.figures.json"), [".json"])
    study = Study("report", game, settings)
    with study.request.session as session:
        found = gather(study)
        session.progress.show("Typesetting")
        content = _typeset(found, _command(study, settings))
    _files.save(path, content)
    study.request.out = [figures]
    return study.request.finish(_document(found, path))


def _document(found: Findings, path: Path) -> Document:
    runs = [
        {**row, "players": players, "mistakes": level}
        for (players, level), run in found.runs.items()
        for row in run.rows
    ]
    headlines = [
        row
        for row in runs
        if row["metric"] in ("turns_mean", "minutes_mean", "seat_gap", "win_rate", "team_win_rate", "unfinished_rate")
    ]
    main = found.runs[found.main.players, 0]
    settings = main.settings | {"players": found.study.players, "mistakes": found.levels}
    document = Document("report", settings, headlines, main.finding, found.study.title, main.subject, notes=main.notes)
    document.lines = [*([found.check.finding] if found.check else []), f"The report is {path.name}."]
    document.warnings = list(dict.fromkeys(warning for run in found.runs.values() for warning in run.warnings))
    document.plot_data = {"parts": {name: vars(part) for name, part in found.parts().items()}}
    return document


def _command(study: Study, settings: dict[str, Any]) -> str:
    """With files by their names alone, so that the report is the same wherever it is made."""
    plan = study.request.plan

    def short(reference: Any) -> str:
        text = spell(reference)
        for file in plan.catalogue.workspace.hashes:
            text = text.replace(file, Path(file).name)
        return words.quoted(text)

    values = {**settings, "strategy": settings.get("strategy") and plan.stored("strategy")}
    flags = [
        f"--{name.replace('_', '-')} {short(as_list(values[name]))}" for name in _FLAGS if values.get(name) is not None
    ]
    flags += [f"--set {short(f'{name}={spell(plan.value_of(name))}')}" for name in settings.get("rules") or ()]
    source, stem = (study.file.name, study.file.stem) if study.file else (plan.catalogue.reference, plan.game.name)
    return " ".join(["fairdice report", short(source), *flags, "--out", short(f"{stem}.pdf")])


def _typeset(found: Findings, command: str) -> bytes:
    import matplotlib
    import typst

    from simulator._plots.canvas import picture_bytes
    from simulator._plots.figures import arranged
    from simulator._report import pages

    study, game = found.study, found.main.game
    first, rest = list(pages.first_page(found)), [*pages.sections(found), *pages.last_pages(found, command)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, block in enumerate([*first, *rest]):
            if "panels" in block:
                panels, block["files"] = block.pop("panels"), []
                for extra in block.pop("heights", [0]):
                    block["files"].append(f"{number}-{extra}.svg")
                    picture = arranged(panels, _DRAWN_WIDTH, extra)
                    (folder / block["files"][-1]).write_bytes(picture_bytes(picture, ".svg"))
        for block, following in pairwise(rest):
            block["sticky"] = (
                block.get("sticky")
                or following["kind"] == "small"
                or (block["kind"], following["kind"]) == ("paragraph", "picture")
            )
        players = f"{words.listing(study.players)} player{'s' * (study.players != [1])}"
        about = f" on {game.title}" * (study.title != game.title)
        data = {
            "title": study.title,
            "subtitle": f"A balance report{about}, for {players}",
            "footer": " ".join(found.main.rules.assumptions())[:300],
            "first": first,
            "rest": rest,
        }
        (folder / "data.json").write_text(json.dumps(data), encoding="utf-8")
        (folder / "report.typ").write_bytes(Path(__file__).with_name("report.typ").read_bytes())
        fonts = [os.fspath(Path(matplotlib.get_data_path(), "fonts", "ttf"))]
        source: dict[str, Any] = {
            "input": os.fspath(folder / "report.typ"),
            "font_paths": fonts,
            "ignore_system_fonts": True,
        }

        def emptiest_page(scale: tuple[float, float]) -> float:
            ends = json.loads(
                typst.query(**source, selector="<end>", field="value", sys_inputs={"scale": json.dumps(scale)})
            )
            return min(*dict(ends).values(), _WELL_FILLED)

        # Pictures do not break across pages, so take the first size that leaves no page half empty.
        fills: dict[tuple[float, float], float] = {}
        for scale in _SCALES:
            fills[scale] = emptiest_page(scale)
            if fills[scale] == _WELL_FILLED:
                break
        return typst.compile(**source, sys_inputs={"scale": json.dumps(max(fills, key=fills.__getitem__))}, timestamp=0)
