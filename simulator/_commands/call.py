"""One call of a public function: its keywords sorted into settings, the place of play and the files to write."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simulator import _files
from simulator._analysis import settings
from simulator._commands.delivery import Delivery
from simulator._engine.session import Session
from simulator._errors import unknown
from simulator._present import formats
from simulator._present.documents import Document
from simulator._present.result import PlayedAgain, Result

_KEYWORDS = (*settings.KEYWORDS, "threads", "scheduler", "interpret", "out")


class Call:
    def __init__(self, kind: type[Document], keywords: Mapping[str, Any], lanes: int = 0) -> None:
        for name in keywords.keys() - set(_KEYWORDS):
            raise unknown(f"keyword of {kind.command}", name, _KEYWORDS)
        given = {name: value for name, value in keywords.items() if value is not None}
        self.given = {name: value for name, value in given.items() if name in settings.KEYWORDS}
        out = given.get("out", ())
        files = [out] if isinstance(out, str | os.PathLike) else out
        self.out = [_files.writable(file, formats.endings(kind)) for file in files]
        self.session = Session(given.get("threads"), given.get("scheduler"), bool(given.get("interpret")), lanes)
        self.delivery = Delivery()

    def settings(self, game: object) -> settings.Settings:
        return settings.Settings.of(game, self.given)

    def save(self, document: Document) -> Document:
        """Returns the document as it was saved: with its timing."""
        session = self.session
        timing = {
            "compile_seconds": session.compile_seconds,
            "play_seconds": session.play_seconds,
            "games_played": session.games_played,
        }
        document = replace(document, timing=timing)
        self.delivery.save(document, self.out)
        return document

    def finish(self, document: Document, again: PlayedAgain | None = None) -> Result:
        return self.delivery.result(self.save(document), again)
