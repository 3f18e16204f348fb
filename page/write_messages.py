"""Writes src/messages.ts from the Python types that the workbench sends and takes. Run it after changing one of them.

A new topic goes into TOPICS. All types that it refers to are found through their annotations.
"""

import dataclasses
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from msgspec import Struct

from simulator._present.controls import Form, Value
from simulator._workbench import messages
from simulator._workbench.worker.answers import Answer
from simulator._workbench.worker.downloads import Download
from simulator._workbench.worker.questions import Finding
from simulator._workbench.worker.table import GameView

FILE = Path(__file__).parent / "src" / "messages.ts"
TOPICS = {
    "state": messages.WorkbenchState,
    "form": Form,
    "download": Download,
    "followed": dict[Literal["cells"], dict[str, Value]],
    "status:${Job}": messages.Status,
    "problem:${string}": messages.Problem,  # By what was asked.
    "waiting": list[str],
    "logs": list[str],
}
# The server adds to each of these the revision of the edits that it answers.
RESULTS = {
    "answer": Answer,
    "change": Answer,
    "impact": Answer,
    "watch": GameView,
    "play": GameView,
    "finding:${string}": Finding,
}
ALIASES = {"Value": Value, "Edits": messages.Edits, "Job": messages.Job, "Action": messages.Action}
PRIMITIVES = {bool: "boolean", int: "number", float: "number", str: "string", NoneType: "null", Any: "unknown"}


class Translator:
    def __init__(self) -> None:
        self._classes: dict[str, type] = {}
        self.definitions: dict[str, str] = {}

    def name(self, hint: object) -> str:
        return next((name for name, alias in ALIASES.items() if alias == hint), None) or self.spelled_out(hint)

    def spelled_out(self, hint: object) -> str:
        origin, arguments = get_origin(hint), get_args(hint)
        if hint in PRIMITIVES:
            return PRIMITIVES[hint]
        if origin is Literal:
            return " | ".join(f'"{word}"' for word in arguments)
        if origin in (Union, UnionType):
            return " | ".join(dict.fromkeys(map(self.name, arguments)))
        if origin is list or (origin is tuple and ... in arguments):
            return f"Array<{self.name(arguments[0])}>"
        if origin is tuple:
            return f"[{', '.join(map(self.name, arguments))}]"
        if hint == messages.Bounds:
            return f"Partial<Record<{', '.join(map(self.name, arguments))}>>"
        if origin is dict:
            return f"Record<{', '.join(map(self.name, arguments))}>"
        if isinstance(hint, type) and (dataclasses.is_dataclass(hint) or issubclass(hint, Struct)):
            return self._define(hint)
        raise TypeError(f"{hint} has no form in TypeScript.")

    def _define(self, cls: type) -> str:
        name = cls.__name__
        if name not in self._classes:
            self._classes[name] = cls
            fields = {field: self.name(hint) for field, hint in get_type_hints(cls).items() if field[0] != "_"}
            if issubclass(cls, Struct):
                fields = {cls.__struct_config__.tag_field: f'"{cls.__struct_config__.tag}"'} | fields
            lines = (f"  {field}: {type_};\n" for field, type_ in fields.items())
            self.definitions[name] = "{\n" + "".join(lines) + "}"
        elif self._classes[name] is not cls:
            raise TypeError(f"Two classes are called {name}. Rename one.")
        return name


def text() -> str:
    translator = Translator()
    topics = {topic: translator.name(hint) for topic, hint in TOPICS.items()}
    topics |= {topic: f"{translator.name(hint)} & {{ revision: number }}" for topic, hint in RESULTS.items()}
    types = {name: translator.spelled_out(alias) for name, alias in ALIASES.items()} | translator.definitions
    types["Topics"] = " &\n  ".join(f"Record<`{topic}`, {type_}>" for topic, type_ in topics.items())
    header = "// Written by page/write_messages.py from the Python types of the same names. Do not edit.\n\n"
    return header + "".join(f"export type {name} = {types[name]};\n" for name in sorted(types))


if __name__ == "__main__":
    FILE.write_text(text(), encoding="utf-8", newline="\n")
