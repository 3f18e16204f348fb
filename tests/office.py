"""LibreOffice, as the judge of what a workbook means."""

import shutil
import subprocess
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

PROGRAM = shutil.which("soffice") or shutil.which("libreoffice")
needs_libreoffice = pytest.mark.skipif(not PROGRAM, reason="LibreOffice is not on the PATH")


def saved_as(ending, files, folder):
    """Opens each file and saves it in the folder. Formulas without a value are worked out."""
    profile = f"-env:UserInstallation={(Path(folder).parent / 'profile').as_uri()}"
    command = [PROGRAM, profile, "--headless", "--convert-to", ending, "--outdir", folder, *files]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    return [Path(folder, f"{Path(file).stem}.{ending}") for file in files]


def values_in(file):
    """By worksheet, as they are saved."""
    book = CalamineWorkbook.from_path(file)
    grids = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
    return {
        name: [[round(cell, 9) if isinstance(cell, float) else cell for cell in line] for line in grid]
        for name, grid in grids.items()
    }
