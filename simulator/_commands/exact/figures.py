"""`exact`: what a game can work out without sampling."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simulator._analysis.settings import Settings
from simulator._errors import FairdiceError, blame
from simulator._metrics.figures import FIGURE_COLUMNS, Figure
from simulator._model.declarations import Exact
from simulator._model.design import Design


@dataclass(frozen=True)
class ExactValues:
    settings: Settings
    design: Design
    offered: Exact | None  # As the game gives them, with its own words.
    figures: list[Figure]


def exact_values(settings: Settings, design: Design) -> ExactValues:
    try:
        offered = design.game.exact(design.rules)
        figures = [_figure(row) for row in offered.rows] if offered else []
    except ValueError as error:
        raise FairdiceError(f"The exact values cannot be worked out: {error}") from error
    except Exception as error:
        raise FairdiceError(blame(error)) from error
    return ExactValues(settings, design, offered, figures)


def _figure(row: Mapping[str, Any]) -> Figure:
    value = float(row["value"]) if row["value"] is not None and math.isfinite(row["value"]) else None
    labels = {name: label for name, label in row.items() if name not in FIGURE_COLUMNS}
    return Figure(row["metric"], row.get("seat"), value, value, value, row.get("games"), labels=labels)
