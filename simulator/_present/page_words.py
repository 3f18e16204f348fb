"""Our sentences for a designer who does not program: without seeds, flags or Python's words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from simulator._model.learned import CASUAL, NOVICE
from simulator._present.sentences.about import POINTER

_LEARNED = r"learned(?: \(((?:effort|level|seed|adapts)[^()]*)\))?"
_FOR_THE_TERMINAL = re.compile(
    r"(?<![\w-])--[a-z]{3}|`fairdice|\bfairdice (?:replay|run|learn)\b|FAIRDICE_|seconds_per_turn = "
)
_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z`“-])")
_PYTHONS = {"None": "none", "True": "yes", "False": "no"}
_REWORDED = {
    re.escape(POINTER): "These players choose at random, since the game has no strategy. For good play, seat a "
    "learned expert under “Who plays”.",
    r"More effort may help, as in learned:effort=[\d.]+\.": "A longer lesson may help.",
    r"(give the bot|so) more effort": r"\1 a longer lesson",
    r"another seed or strategy": "another bot",
    r"Bots learned from different seeds": "Bots that learned the game apart",
    r"A bot learned from another seed": "Another learned bot",
    r"(; effort [\d.]+)?[,;] seed \d+\b| \((searched with )?seed \d+\)": "",
    r"\bplayers=(\d+)": r"\1 players",
}


class ForThePage(NamedTuple):
    texts: list[str]
    for_the_terminal: list[str]  # The sentences that were taken out, as they need a command line.


def bot_label(label: str) -> str:
    """`label` is a table's name for a bot. Anything else stays as it is."""
    if not (found := re.fullmatch(_LEARNED, label)):
        return label
    given = dict(each.split(" ", 1) for each in (found[1] or "").split(", ") if each)
    level = {NOVICE: "novice", CASUAL: "casual player"}.get(given.get("level", ""), "expert")
    effort = float(given.get("effort", 1))
    return f"learned {level}{', quick lesson' if effort < 1 else ', long lesson' if effort > 1 else ''}"


def in_page_words(text: str) -> str:
    for pattern, plain in _REWORDED.items():
        text = re.sub(pattern, plain, text)
    text = re.sub(f"(?<=“){_LEARNED}(?=”)", lambda bot: bot_label(bot[0]), text)
    return re.sub(r"(?<=[:(,] )(None|True|False)(?=[;.,)]| [(\d-]|$)", lambda word: _PYTHONS[word[0]], text)


def for_the_page(texts: Iterable[str]) -> ForThePage:
    found = ForThePage([], [])
    for text in texts:
        sentences = _SENTENCE_END.split(in_page_words(text))
        found.for_the_terminal.extend(filter(_FOR_THE_TERMINAL.search, sentences))
        if kept := " ".join(each for each in sentences if not _FOR_THE_TERMINAL.search(each)):
            found.texts.append(kept)
    return found
