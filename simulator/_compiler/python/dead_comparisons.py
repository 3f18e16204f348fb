"""Comparisons that Python allows, but that can never hold, such as a misspelt word or a list against a tuple."""

import ast
from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from simulator._compiler.ir.builder import Place


class DeadComparisons:
    def __init__(self) -> None:
        self.free_words: set[str] = set()  # Values of strategies' parameters, which may be any other in the next run.
        self._words: dict[tuple[Place, str], set[str]] = {}  # The words that each word was compared with.
        self.rows_named: dict[Place, str] = {}
        self._kinds_agree: dict[Place, bool] = {}

    def word_compared(self, place: Place, word: str, others: list[str]) -> None:
        if not others or not self.free_words.issuperset(others):
            self._words.setdefault((place, word), set()).update(others)

    def sequences_compared(self, place: Place, are_of_one_kind: bool) -> None:
        self._kinds_agree[place] = self._kinds_agree.get(place, False) or are_of_one_kind

    def found(self, sources: Mapping[str, str]) -> Iterator[tuple[Place, str]]:
        for place, agree in self._kinds_agree.items():
            if not agree:
                yield place, "A list never equals a tuple, so this comparison always fails. Write both with [ ]."
        for place, name in self.rows_named.items():
            yield place, f"A row never equals its name, so this is never '{name}'. Compare its field, such as .name."
        known = {other for others in self._words.values() for other in others}
        strays = [(place, word) for place, word in self._words if word not in known]
        written = [(file, word) for file, text in sources.items() for word in _words_in(text)] if strays else []
        for place, word in strays:
            # A word that is also written elsewhere may come up under other rules.
            lines = {(file, node.lineno) for file, node in written if node.value == word}
            if lines and lines <= {(other.file, other.line) for other, same in strays if same == word}:
                near = get_close_matches(word, self._words[place, word], n=1, cutoff=0.5)
                hint = f"Did you mean '{near[0]}'?" if near else "Check its spelling."
                yield place, f"This is never '{word}', so the comparison always comes out the same. {hint}"


def _words_in(text: str) -> list[ast.Constant]:
    return [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant) and type(node.value) is str]
