"""Fonts for letters that our own lacks, such as Chinese and Japanese ones, from those on the machine."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

BUNDLED_FAMILY = "DejaVu Sans"
BUNDLED_FOLDER = Path(matplotlib.get_data_path(), "fonts", "ttf")


class Fallbacks(NamedTuple):
    files: dict[str, str]  # By family.
    missing: str  # Letters that no font has.


def fallbacks(text: str) -> Fallbacks:
    return _fallbacks(frozenset(letter for letter in set(text) if not letter.isascii() and letter.isprintable()))


def _lacking(font: FT2Font, letters: frozenset[str]) -> frozenset[str]:
    return frozenset(letter for letter in letters if not font.get_char_index(ord(letter)))


@lru_cache(maxsize=64)
def _fallbacks(letters: frozenset[str]) -> Fallbacks:
    missing, files = _lacking(font_manager.get_font(BUNDLED_FOLDER / "DejaVuSans.ttf"), letters), {}
    for file in _installed() if missing else ():
        with suppress(OSError, RuntimeError):  # Not every file in a font folder can be read.
            font = FT2Font(file)
            if font.scalable and (left := _lacking(font, missing)) != missing:
                font_manager.fontManager.addfont(file)
                files[font.family_name], missing = file, left
        if not missing:
            break
    return Fallbacks(files, "".join(sorted(missing)))


@cache
def _installed() -> list[str]:
    """The machine's font files, plain ones first. matplotlib's list may be older than a font."""
    styles = ("bold", "italic", "oblique", "light", "thin", "black", "serif", "mono")
    files = [file for file in font_manager.findSystemFonts() if "lastresort" not in file.lower()]
    return sorted(files, key=lambda file: (sum(style in Path(file).name.lower() for style in styles), file))


def missing_warning(letters: str) -> str:
    return f"No font on this machine has {letters[:8]}, so they print as boxes. Install one, such as Noto Sans CJK."
