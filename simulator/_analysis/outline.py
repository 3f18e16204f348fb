"""What a study says of its report: the designer's own introduction, and the sections."""

from dataclasses import dataclass

from simulator._errors import FairdiceError, unknown

SECTIONS = (
    "changes", "careless", "cards", "roles", "matchups", "setups", "scores", "mechanics", "feel",
    "how_to_play", "levels", "strategies", "second_opinion", "catch_up", "box", "sweeps", "exact", "readings",
    "targets", "sheets", "rules",
)  # fmt: skip
_LONGEST_INTRO = 20_000


@dataclass(frozen=True)
class Outline:
    intro: tuple[str, ...] = ()  # Paragraphs.
    sections: tuple[str, ...] = SECTIONS  # Between the first page and the method.


def intro_of(given: object) -> tuple[str, ...]:
    if not isinstance(given, str):
        raise FairdiceError('The intro is text, as in intro = "Our game". Put several lines between """ and """.')
    if len(given) > _LONGEST_INTRO:
        raise FairdiceError(f"The intro has {len(given):,} letters, and the limit is {_LONGEST_INTRO:,}. Shorten it.")
    paragraphs = "\n".join(line.strip() for line in given.splitlines()).split("\n\n")
    return tuple(" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip())


def sections_of(given: object) -> tuple[str, ...]:
    if not (isinstance(given, list) and all(isinstance(name, str) for name in given)):
        raise FairdiceError('The sections are a list of names, as in sections = ["cards", "mechanics"].')
    names = ["_".join(name.lower().replace("-", " ").split()) for name in given]
    for name in (each for each in names if each not in SECTIONS):
        raise unknown("section", name, SECTIONS)
    return tuple(dict.fromkeys(names))
