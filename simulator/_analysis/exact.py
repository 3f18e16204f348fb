"""`exact`: what a game can work out without sampling."""

import math
from typing import Any

from simulator import _words as words
from simulator._analysis.request import Request, changed_rules
from simulator._document import Document
from simulator._errors import FairdiceError, blame
from simulator._model.design import Design
from simulator._results.result import Result


def exact(game: Any, **settings: Any) -> Result:
    """The exact values that a game offers under the rules in force. Keywords are those of `run`."""
    request = Request("exact", game, settings)
    return request.finish(exact_document(request, request.plan.design()))


def _finite(value: Any) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def exact_document(request: Request, design: Design) -> Document:
    try:
        known = design.game.exact(design.rules)
        rows = [
            {"metric": None, "seat": None, "value": None, "low": None, "high": None, "games": None}
            | row
            | dict.fromkeys(("value", "low", "high"), _finite(row["value"]))
            for row in (known.rows if known else ())
        ]
    except ValueError as error:
        raise FairdiceError(f"The exact values cannot be worked out: {error}") from error
    except Exception as error:
        raise FairdiceError(blame(error)) from error
    finding = known.finding if known else f"{design.game.title} offers no exact values. `run` estimates them instead."
    document = request.document("exact", [design], rows, finding)
    document.subject = f"exact values, {words.assignments(changed_rules(design)) or 'default rules'}"
    if known:
        document.lines = list(known.lines)
        document.plot_data = {
            "caption": known.caption,
            "comparison": {k: list(map(float, v)) for k, v in known.comparison.items()},
        }
    return document
