"""The workbench's state, which all open pages share, and the work that each change sets off."""

import asyncio
import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from simulator._workbench import messages, saved_edits
from simulator._workbench.broadcast import Broadcast, Subscriber, message
from simulator._workbench.game_list import listed_games
from simulator._workbench.messages import Edits, Job, Json, Request, Status, WorkbenchState, are_edits
from simulator._workbench.saved_edits import SavedEdits
from simulator._workbench.watch import Watch
from simulator._workbench.worker_process import WorkerProcess

_QUEUED = ("ask", "download")  # These take long, so a new request waits for the one before.


@dataclass(frozen=True)
class _Order:
    """A request, for the rules as they were when it was made."""

    request: Request
    revision: int
    page: Subscriber | None


class Workbench:
    def __init__(self, game: str | None) -> None:
        self.broadcast, self._given = Broadcast(), game
        self._games = listed_games(game)
        self._game, self._saved, self._warning = "", SavedEdits(), ""
        self._revision = self._edition = 0
        self._version_of_files = ""
        self._in_files: Edits = {}  # The values of the options and cells, before any edit.
        self._running: dict[Job, str] = {}  # What each queued job is about.
        self._waiting: list[_Order] = []
        self._stamp: str | None = None
        self._form_is_for: object = None
        self._shown: dict[str, int | None] = {}  # By topic, the revision of its result, if that is complete.
        self._serials: dict[Job, int] = dict.fromkeys(get_args(Job), 0)  # The number of each job's latest request.
        self._workers = {
            job: WorkerProcess(is_background=job not in ("preview", "table"), is_reused=job not in _QUEUED)
            for job in self._serials
        }
        self._watch = Watch(self._on_save)

    async def start(self) -> None:
        await asyncio.gather(self._workers["preview"].started(), self._workers["refine"].started())
        self._open(self._given or "")

    async def close(self) -> None:
        self._watch.close()
        for job in self._workers:
            self._stop(job)
        await asyncio.gather(*(worker.close() for worker in self._workers.values()))

    def handle(self, action: messages.Action | None, page: Subscriber) -> bool:
        """Returns False for an action that no page of ours would send."""
        match action:
            case messages.OpenGame(game) if not game or any(listed.name == game for listed in self._games):
                self._open(game)
            case messages.SetEdits(edits, stamp) if self._game and are_edits(edits):
                self._stamp = stamp
                self._save(self._saved.edited(edits, self._in_files))
                self._revise()
            case messages.PinBaseline(baseline) if self._game and (baseline is None or are_edits(baseline)):
                self._pin(baseline)
            case messages.SetTargets(targets) if self._game:
                self._save(replace(self._saved, targets=targets))
                self._publish_state()
            case messages.StartJob(job, details) if self._game:
                self._ask(job, details, page)
            case messages.StopJob(job):
                self._stop(job)
                self._start_next(job)
            case messages.WithdrawJob(about):
                self._let_wait([order for order in self._waiting if order.request.about != about])
            case messages.Reload() if self._game:
                self._on_save()
            case _:
                return False
        return True

    def _open(self, game: str) -> None:
        for job in self._workers:
            self._stop(job)
        self.broadcast.clear()
        self._watch.forget()
        self._waiting, self._in_files, self._version_of_files = [], {}, ""
        self._shown.clear()
        self._game, self._stamp, self._games = game, None, listed_games(self._given)
        self._saved = saved_edits.read(game) if game else SavedEdits()
        if file := saved_edits.file_of(game):
            self._watch.add([file])
        self._edition += 1
        self._revise()

    def _save(self, saved: SavedEdits) -> None:
        self._saved, self._warning = saved, saved_edits.write(self._game, saved)

    def _pin(self, baseline: Edits | None) -> None:
        self._save(replace(self._saved, baseline=baseline))
        self.broadcast.publish("change", None)
        self._publish_state()
        self._stop("refine", gently=True)
        self._preview()

    def _on_save(self) -> None:
        self._edition += 1
        self._version_of_files = self._watch.version()
        self._stop("preview")  # What these two are compiling is out of date.
        self._stop("refine")
        self._revise()

    def _revise(self) -> None:
        rules = json.dumps([self._game, self._version_of_files, self._saved.edits], sort_keys=True)
        self._revision = int.from_bytes(hashlib.sha256(rules.encode()).digest()[:6])  # JavaScript has 53 bits.
        self._publish_state()
        self._stop("refine", gently=True)
        self.broadcast.publish("problem:refine", None)
        if self._game:
            self._preview()

    def _preview(self) -> None:
        self._ask("preview", {"with_form": self._form_is_for != self._form_key()})

    def _form_key(self) -> object:
        return self._edition, self._saved.edits.get("players")

    def _read_files(self, in_files: Edits) -> None:
        self._in_files, before = in_files, self._saved
        if (saved := before.yielding_to(in_files)) != before:
            self._save(saved)
        if gone := [name for name in before.edits if name not in saved.edits]:
            if any(before.edits[name] != in_files[name] for name in gone):
                self._warning = self._warning or "You have changed in a file what you had edited here. The file holds."
            self._stamp = None
            self._revise()

    def _publish_state(self) -> None:
        saved = self._saved
        state = WorkbenchState(
            self._game, self._games, self._revision, self._stamp, saved.edits, saved.baseline, saved.targets,
            self._warning,
        )  # fmt: skip
        self.broadcast.publish("state", state)

    def _stop(self, job: Job, gently: bool = False) -> None:
        self._serials[job] += 1
        self._running.pop(job, None)
        if gently:
            self._workers[job].cancel()
        else:
            self._workers[job].stop()
        self.broadcast.publish(f"status:{job}", None)

    def _ask(self, job: Job, details: dict[str, Json], page: Subscriber | None = None) -> None:
        """A question that is asked again replaces its earlier self."""
        saved = self._saved
        request = Request(job, self._game, self._edition, saved.edits, saved.baseline, details, saved.targets)
        order = _Order(request, self._revision, page)
        if job != "preview":
            self.broadcast.publish(f"problem:{request.about}", None)
        if self._running.get(job, request.about) != request.about:
            self._let_wait([*(other for other in self._waiting if other.request.about != request.about), order])
        else:
            self._start(order)

    def _let_wait(self, orders: list[_Order]) -> None:
        self._waiting = orders
        self.broadcast.publish("waiting", [order.request.about for order in orders])

    def _start_next(self, job: Job) -> None:
        if order := next((order for order in self._waiting if order.request.job == job), None):
            self._let_wait([other for other in self._waiting if other is not order])
            self._start(order)

    def _start(self, order: _Order) -> None:
        request, job, about = order.request, order.request.job, order.request.about
        if job in _QUEUED:
            self._stop(job)
            self._running[job] = about
        self._serials[job] += 1
        serial, form_key, has_failed = self._serials[job], self._form_key(), False

        def listen(topic: str, content: Json) -> None:
            nonlocal has_failed
            is_latest = serial == self._serials[job]
            if request.game != self._game:
                return
            if topic == "files" and isinstance(content, list):
                self._watch.add(Path(str(file)) for file in content)
            elif topic == "form":
                self._form_is_for = form_key
                self.broadcast.publish(topic, content)
            elif topic == "in_files":
                if request.edition == self._edition and are_edits(content):
                    self._read_files(content)
            elif topic == "download" and order.page and isinstance(content, dict):
                self.broadcast.deliver(order.page, f"download:{content['name']}", message(topic, content))
            elif topic == "status" and is_latest and isinstance(content, dict):
                self.broadcast.publish(f"status:{job}", content | {"about": about})
            elif topic == "problem" and is_latest:
                has_failed = True
                self.broadcast.publish(f"problem:{about}", content)
            elif topic == "done" and is_latest:
                self._finish(job, has_failed)
            elif topic not in ("status", "problem", "done") and (is_latest or job == "preview"):
                self._show(topic, content, order.revision)

        self.broadcast.publish(f"status:{job}", Status("", None, 0, "", about=about))
        self._watch.suspects_all |= job == "preview" and self._form_is_for != form_key
        self._workers[job].ask(request, listen)

    def _show(self, topic: str, content: Json, revision: int) -> None:
        """Publishes a result, unless it is partial and the complete one for this revision is already shown."""
        is_partial = isinstance(content, dict) and content.get("is_whole") is False
        if is_partial and topic != "change" and self._shown.get(topic) == revision:
            return
        self._shown[topic] = None if is_partial else revision
        self.broadcast.publish(topic, content | {"revision": revision} if isinstance(content, dict) else content)

    def _finish(self, job: Job, has_failed: bool) -> None:
        self.broadcast.publish(f"status:{job}", None)
        self._running.pop(job, None)
        self._start_next(job)
        if job == "preview":
            self._watch.suspects_all = has_failed
            if not has_failed:
                self.broadcast.publish("problem:preview", None)
                self._ask("refine", {})
