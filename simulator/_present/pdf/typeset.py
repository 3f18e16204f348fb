"""Sets blocks as a PDF."""

import json
import os
import shutil
import tempfile
from dataclasses import dataclass, replace
from itertools import pairwise, product
from pathlib import Path

import typst

from simulator._present import fonts
from simulator._present.pdf.blocks import Block, PanelRow, Paragraph, SmallPrint, TextTable
from simulator._present.plots.canvas import picture_bytes, styled
from simulator._present.plots.pictures import arranged, height_of
from simulator._present.tables import are_numeric

Scale = tuple[float, float]  # Factors for the size of the text and of the pictures.
_DRAWN_WIDTH = 8.0  # Inches. Pictures are drawn wider and shrunk, so that their letters match the text's.
_SCALES: list[Scale] = list(product((1, 1.06, 0.94, 1.12, 0.88, 1.18, 1.24), (1, 0.93, 0.86)))
_WELL_FILLED = 0.68  # A page is full enough from this part of its height.


@dataclass(frozen=True)
class Margins:
    """The words around the blocks. The fields are read by report.typ."""

    title: str
    subtitle: str
    footer: str
    header: str  # The first page has none.


def typeset(margins: Margins, first: list[Block], rest: list[Block], letters: str) -> tuple[bytes, list[str]]:
    """The PDF, and warnings about it. `first` must fit one page, and `letters` are all that it needs fonts for."""
    found = fonts.fallbacks(letters)
    with tempfile.TemporaryDirectory() as name, styled(letters):
        folder = Path(name)
        blocks = [_as_data(block, folder, number) for number, block in enumerate([*first, *_kept_together(rest)])]
        pages = {"first": blocks[: len(first)], "rest": blocks[len(first) :]}
        data = {"fonts": [fonts.BUNDLED_FAMILY, *found.files], **vars(margins), **pages}
        for number, file in enumerate(found.files.values()):  # Only these, so that others cannot change the look.
            shutil.copyfile(file, folder / f"font-{number}{Path(file).suffix}")
        (folder / "data.json").write_text(json.dumps(data), encoding="utf-8")
        (folder / "report.typ").write_bytes(Path(__file__).with_name("report.typ").read_bytes())
        content = _compiled(os.fspath(folder / "report.typ"), [os.fspath(fonts.BUNDLED_FOLDER), name])
    return content, [fonts.missing_warning(found.missing)] if found.missing else []


def _kept_together(blocks: list[Block]) -> list[Block]:
    """Small print stays with what it is about, and a paragraph with its pictures."""

    def sticks(block: Block, following: Block) -> bool:
        return isinstance(following, SmallPrint) or (isinstance(block, Paragraph) and isinstance(following, PanelRow))

    marked = [replace(block, sticky=True) if sticks(block, then) else block for block, then in pairwise(blocks)]
    return [*marked, blocks[-1]]


def _as_data(block: Block, folder: Path, number: int) -> dict[str, object]:
    """As report.typ reads it. Pictures are written into the folder."""
    data: dict[str, object] = {"kind": block.kind, "sticky": block.sticky}
    if isinstance(block, PanelRow):
        files = {f"{number}-{extra}.svg": extra for extra in block.extra_heights}
        for file, extra in files.items():
            picture = arranged(block.panels, (_DRAWN_WIDTH, height_of(block.panels) + extra))
            (folder / file).write_bytes(picture_bytes(picture, ".svg"))
        return {**data, "files": list(files)}
    if isinstance(block, TextTable):
        return {**data, "header": block.cells[0], "rows": block.cells[1:], "numeric": are_numeric(block.cells)}
    return {**data, **vars(block)}


def _compiled(source: str, font_paths: list[str]) -> bytes:
    def emptiest_page(scale: Scale) -> float:
        inputs = {"scale": json.dumps(scale)}
        ends = typst.query(source, "<end>", "value", font_paths=font_paths, ignore_system_fonts=True, sys_inputs=inputs)
        return min(*dict(json.loads(ends)).values(), _WELL_FILLED)

    # Pictures do not break across pages, so take the first size that leaves no page half empty.
    fills: dict[Scale, float] = {}
    for scale in _SCALES:
        fills[scale] = emptiest_page(scale)
        if fills[scale] == _WELL_FILLED:
            break
    inputs = {"scale": json.dumps(max(fills, key=fills.__getitem__))}
    return typst.compile(source, font_paths=font_paths, ignore_system_fonts=True, sys_inputs=inputs, timestamp=0)
