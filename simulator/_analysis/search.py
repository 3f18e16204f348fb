"""The search behind `tune`: candidates in rank order, each played only until its verdict is clear."""

from collections.abc import Iterable, Mapping

from simulator._analysis import targets as judging
from simulator._analysis.candidates import Candidate, Table
from simulator._analysis.request import Request
from simulator._analysis.targets import FAIL, PASS, UNDECIDED, Bounds
from simulator._document import Row
from simulator._engine.session import Job
from simulator._model.chance import MASK_64, mix

SHOWN = 3  # Winners, or nearest misses.
_CAUTION = 2  # Twice the 95% margin: a search looks so often that the plain one would drop good candidates.
_BATCH, _GROWTH = 250, 4


class Search:
    def __init__(self, request: Request, targets: Mapping[str, Bounds]) -> None:
        self.request, self.targets = request, targets
        self.fresh_seed = mix(request.seed + 1 & MASK_64)
        self.tried: list[Candidate] = []

    def best(self, candidates: list[Candidate]) -> list[Candidate]:
        """The best ranked that meet the targets on fresh dice too; if none does, the nearest misses."""
        winners: list[Candidate] = []
        self.request.session.prepare(
            (t.design for c in candidates[: 8 * _BATCH] for t in c.tables), self.request.detail
        )
        for start in range(0, len(candidates), _BATCH):
            batch = candidates[start : start + _BATCH]
            self.tried += batch
            self._play_more(table for candidate in batch for table in candidate.tables if not table.rows)
            for candidate in batch:
                while candidate.verdict == UNDECIDED:
                    self._play_more(candidate.tables)
                if candidate.verdict == PASS and self._confirmed(candidate):
                    winners.append(candidate)
                    if len(winners) == SHOWN:
                        return winners
        if winners:
            return winners
        nearest = sorted(self.tried, key=self._miss)[:SHOWN]
        return [candidate for candidate in nearest if self._confirmed(candidate)] or sorted(nearest, key=self._miss)

    def meets(self, candidate: Candidate) -> bool:
        return all(self._verdict(table.confirmation, caution=0) == PASS for table in candidate.tables)

    def _verdict(self, rows: list[Row], caution: float) -> str:
        if judging.stalls(rows, self.targets) and not ("unfinished_rate" in self.targets and caution):
            return FAIL
        return judging.worst(
            self.targets[row["metric"]].verdict(row, caution) for row in judging.targeted(rows, self.targets)
        )

    def _miss(self, candidate: Candidate) -> float:
        misses = []
        for rows in (table.confirmation or table.rows for table in candidate.tables):
            misses += [self.targets[row["metric"]].miss(row) for row in judging.targeted(rows, self.targets)]
            misses += [1.0] * judging.stalls(rows, self.targets)
        return sum(misses)

    def _play_more(self, tables: Iterable[Table]) -> None:
        request, most = self.request, self.request.games
        open_ = [table for table in dict.fromkeys(tables) if table.verdict == UNDECIDED]
        jobs = []
        for table in open_:
            done = table.played.tallies[0].games
            wanted = min(done * _GROWTH or max(min(most // 64, 1000), 50), most)
            jobs.append(Job((table.design,), request.seed, wanted - done, done, request.detail))
        for table, played in zip(open_, request.session.play(jobs), strict=True):
            table.played.merge(played)
            table.rows = request.sample(table.design, table.played).rows
            # With all its games played, a candidate is judged as a full sweep would judge it.
            table.verdict = self._verdict(table.rows, 0 if table.played.tallies[0].games == most else _CAUTION)

    def _confirmed(self, candidate: Candidate) -> bool:
        request = self.request
        tables = [table for table in candidate.tables if not table.confirmation]
        jobs = [Job((table.design,), self.fresh_seed, request.games, detail=request.detail) for table in tables]
        for table, played in zip(tables, request.session.play(jobs), strict=True):
            table.confirmation = request.sample(table.design, played).rows
            table.verdict = self._verdict(table.confirmation, caution=0)
        return self.meets(candidate)
