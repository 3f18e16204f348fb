"""Matches names loosely. Case, spacing and punctuation do not tell names apart; signs, symbols and marks do."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

_PUNCTUATION = re.compile(r"""[\s_.,:;/\\()\[\]"“”„«»‘]+""")
_HYPHEN = re.compile(r"(?<=[^\s(:,;/_-])-+(?=[^\s-])|(?<=\s)-+(?=\s)")  # Elsewhere it is a minus.
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("'’\ufe0e\ufe0f\u200c\u200d"))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().translate(_DASHES)


def key_of(text: str) -> str:
    """The name in lower case and with underscores, as in wheat_field, strike+ and -1."""
    folded = _folded(text)
    return _PUNCTUATION.sub("_", _HYPHEN.sub(" ", folded)).strip("_") or folded


def plain_key(text: str) -> str:
    """The key with only letters, their marks and digits. It is used where no other name has the same one."""
    folded = _folded(text)
    kept = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in folded)
    return "_".join(kept.split()) or folded


def _unspaced(key: str) -> str:
    """Drops the spaces beside a symbol, where they mean nothing, as in "A ♠"."""
    return re.sub(r"_(?=[^\w-])|(?<=[^\w-])_", "", key)


def _numbered(keys: Sequence[str], order: Sequence[int]) -> list[str]:
    """Makes the keys unique by numbering repeats. Those earlier in `order` keep their key."""
    found, taken, repeats = list(keys), set[str](), Counter[str]()
    for at in order:
        while found[at] in taken:
            repeats[keys[at]] += 1
            found[at] = f"{keys[at]}_{repeats[keys[at]] + 1}"
        taken.add(found[at])
    return found


def keys_for(names: Sequence[str]) -> list[str]:
    """A unique key for each name. Options and columns name a table's rows by these."""
    plain, full = list(map(plain_key, names)), list(map(key_of, names))
    sharers = Counter(key for key, _ in set(zip(plain, full, strict=True)))
    keys = [short if sharers[short] == 1 else long for short, long in zip(plain, full, strict=True)]
    return _numbered(keys, sorted(range(len(names)), key=lambda at: names[at] != keys[at]))


class Names:
    """Finds one of some names by its exact spelling, or else loosely, where only one fits."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self.keys = names, keys_for(names)
        self._exact = {name: at for at, name in reversed(list(enumerate(names)))}
        self._by_key = {key: at for at, key in enumerate(self.keys)}
        self._loose: dict[str, list[int]] = {}
        for at, name in enumerate(names):
            self._loose.setdefault(_unspaced(key_of(name)), []).append(at)

    def fitting(self, text: str) -> list[int]:
        """The indices of the names that a cell's text may spell."""
        if text in self._exact:
            return [self._exact[text]]
        found = self._loose.get(_unspaced(key_of(text)), [])
        return self._loose.get(f"+{text}", []) if text.isdigit() and not found else found  # A spreadsheet drops a +.

    def meant(self, text: str) -> int | None:
        """The index of the name that a game, a flag or a study refers to, by its spelling or its key."""
        if text in self._by_key:
            return self._by_key[text]
        if fitting := self.fitting(text):
            return fitting[0] if len({self.names[at] for at in fitting}) == 1 else None
        return self._by_key[key_of(text)] if key_of(text) in self._by_key else self._in_format_1(text)

    def _in_format_1(self, key: str) -> int | None:
        """Looks up a key as format 1 of studies and results wrote it: without signs and marks, and numbered instead."""
        folded = (re.sub("['’]", "", unicodedata.normalize("NFKC", name).casefold()) for name in self.names)
        bare = ["_".join(re.findall(r"[^\W_]+", name)) or name for name in folded]
        keys = _numbered(bare, range(len(bare)))
        return keys.index(key) if key in keys and bare.count(key) <= 1 else None


@lru_cache(maxsize=64)
def names_of(names: tuple[str, ...]) -> Names:
    """Cached, since a table's names are the same at each point of a sweep."""
    return Names(names)
