"""Which measures a design gets, and the row that their columns make."""

from simulator._metrics.encounters import Encounters
from simulator._metrics.events import Events
from simulator._metrics.lead import Lead
from simulator._metrics.length import Length
from simulator._metrics.measure import Measure, Metric
from simulator._metrics.parties import Roles, TeamWins
from simulator._metrics.peaks import Peaks
from simulator._metrics.places import FinalPlaces, has_places
from simulator._metrics.scores import Scores, is_score_the_point
from simulator._metrics.tally import FIRST_KEYS, RowLayout
from simulator._metrics.wins import Wins
from simulator._model.design import Design


class Selection:
    """`detail` adds the measures that cost speed. Nothing below this knows of that setting."""

    def __init__(self, design: Design, detail: bool) -> None:
        game, has_opponents = design.game, design.plan.has_opponents
        features = game._features_
        measures: list[Measure] = [TeamWins(design) if features.team else Wins(design)]
        if features.role:
            measures.append(Roles(design, by_pair=detail))
        if game._has_score:
            measures.append(Scores(design, with_spread=detail or is_score_the_point(design)))
        if has_places(design):
            measures.append(FinalPlaces(design))
        has_opponents = has_opponents and not features.team  # What follows is about one player's win.
        measures += [Length(design), Events(design, by_seat=detail)]
        if detail and has_opponents and game._has_race:
            measures.append(Lead(design))
        if detail:
            measures.append(Peaks(design))
        if detail and has_opponents:
            measures.append(Encounters(design))
        self.measures = tuple(measures)
        by_key = {column.key: column for measure in measures for column in measure.columns()}
        self.columns = (*(by_key.pop(key) for key in FIRST_KEYS), *by_key.values())
        reducers = tuple(reducer for measure in measures for reducer in measure.reducers())
        self.row = RowLayout(tuple(column.key for column in self.columns), design.players, design.max_turns, reducers)

    def metrics(self) -> list[Metric]:
        """In the order of a result's table. A game's own name wins: its event replaces a metric of that name."""
        events = self.measures[0].design.events
        metrics = (metric for measure in self.measures for metric in measure.metrics())
        return [metric for metric in metrics if metric.is_event or metric.name not in events]
