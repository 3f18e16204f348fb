"""The workbench's state, which all open pages share, and the work that each change sets off."""

import asyncio
from dataclasses import asdict, replace
from pathlib import Path

from simulator._workbench import kept, shelf
from simulator._workbench.lane import Lane
from simulator._workbench.messages import Edits, Json, Request, are_edits
from simulator._workbench.news import News, Reader, message
from simulator._workbench.watch import Watch


class Bench:
    def __init__(self, game: str | None) -> None:
        self.news, self._given = News(), game
        self._offers = shelf.offers(game)
        self._game, self._kept, self._warning = "", kept.Kept(), ""
        self._revision = self._edition = 0  # The first grows with every change that could move an answer.
        self._stamp: Json = None  # Of the latest edit, so that a page knows its own.
        self._form_is_for: object = None
        self._shown: dict[str, int] = {}  # By topic, the revision of its latest result.
        self._serials = dict.fromkeys(("glance", "sharpen", "ask", "table", "download"), 0)
        self._lanes = {
            job: Lane(is_patient=job not in ("glance", "table"), stays=job in ("glance", "sharpen", "table"))
            for job in self._serials
        }
        self._watch = Watch(self._on_save)

    async def start(self) -> None:
        await asyncio.gather(self._lanes["glance"].started(), self._lanes["sharpen"].started())
        self._open(self._given or "")

    async def close(self) -> None:
        self._watch.close()
        for job in self._lanes:
            self._stop(job)
        await asyncio.gather(*(lane.close() for lane in self._lanes.values()))

    def obey(self, order: Json, page: Reader) -> bool:
        """Returns False for an order that no page of ours would send."""
        match order:
            case {"do": "open", "game": str(game)} if not game or any(offer.name == game for offer in self._offers):
                self._open(game)
            case {"do": "edit", "edits": edits, "stamp": str(stamp)} if self._game and are_edits(edits):
                self._stamp = stamp
                self._keep(replace(self._kept, edits=edits))
                self._revise()
            case {"do": "pin", "baseline": baseline} if self._game and (baseline is None or are_edits(baseline)):
                self._pin(baseline)
            case {"do": "ask" | "table" | "download" as job, "details": dict(details)} if self._game:
                self._ask(job, details, page)
            case {"do": "stop", "job": str(job)} if job in self._lanes:
                self._stop(job)
            case {"do": "again"} if self._game:
                self._on_save()
            case _:
                return False
        return True

    def _open(self, game: str) -> None:
        for job in self._lanes:
            self._stop(job)
        self.news.clear()
        self._watch.forget()
        self._game, self._stamp, self._offers = game, None, shelf.offers(self._given)
        self._kept = kept.read(game) if game else kept.Kept()
        if file := kept.file_of(game):
            self._watch.add([file])
        self._edition += 1
        self._revise()

    def _keep(self, state: kept.Kept) -> None:
        self._kept, self._warning = state, kept.write(self._game, state)

    def _pin(self, baseline: Edits | None) -> None:
        self._keep(replace(self._kept, baseline=baseline))
        self.news.publish("change", None)
        self._publish_state()
        self._stop("sharpen", gently=True)
        self._glance()

    def _on_save(self) -> None:
        self._edition += 1
        for job in ("glance", "sharpen"):  # What they are compiling is out of date.
            self._stop(job)
        self._revise()

    def _revise(self) -> None:
        self._revision += 1
        self._publish_state()
        self._stop("sharpen", gently=True)
        self.news.publish("problem:sharpen", None)
        if self._game:
            self._glance()

    def _glance(self) -> None:
        self._ask("glance", {"with_form": self._form_is_for != self._form_key()})

    def _form_key(self) -> object:
        return self._edition, self._kept.edits.get("players")

    def _publish_state(self) -> None:
        state = {"game": self._game, "revision": self._revision, "stamp": self._stamp, "warning": self._warning}
        self.news.publish("bench", state | asdict(self._kept) | {"offers": [asdict(offer) for offer in self._offers]})

    def _stop(self, job: str, gently: bool = False) -> None:
        self._serials[job] += 1
        if gently:
            self._lanes[job].cancel()
        else:
            self._lanes[job].stop()
        self.news.publish(f"status:{job}", None)

    def _ask(self, job: str, details: dict[str, Json], page: Reader | None = None) -> None:
        if job in ("ask", "download"):
            self._stop(job)
        self._serials[job] += 1
        serial, revision, game, form_key = self._serials[job], self._revision, self._game, self._form_key()
        about = {"about": details.get("question") or details.get("what") or job}
        has_failed = False

        def listen(topic: str, content: Json) -> None:
            nonlocal has_failed
            is_latest = serial == self._serials[job]
            if game != self._game:
                return
            if topic == "files" and isinstance(content, list):
                self._watch.add(Path(str(file)) for file in content)
            elif topic == "form":
                self._form_is_for = form_key
                self.news.publish(topic, content)
            elif topic == "download" and page and isinstance(content, dict):
                page.tell(f"download:{content['name']}", message(topic, content))
            elif topic == "status" and is_latest and isinstance(content, dict):
                self.news.publish(f"status:{job}", content | about)
            elif topic == "problem" and is_latest:
                has_failed = True
                self.news.publish(f"problem:{job}", {"message": content} | about)
            elif topic == "done" and is_latest:
                self._finish(job, has_failed)
            elif topic not in ("status", "problem", "done") and (is_latest or job == "glance"):
                self._show(topic, content, revision)

        if job != "glance":
            self.news.publish(f"problem:{job}", None)
        self.news.publish(f"status:{job}", {"doing": "", "share": None, "seconds": 0, "stuck_at": ""} | about)
        self._watch.suspects_all |= job == "glance" and self._form_is_for != form_key
        request = Request(job, game, self._edition, self._kept.edits, self._kept.baseline, details)
        self._lanes[job].ask(request, listen)

    def _show(self, topic: str, content: Json, revision: int) -> None:
        """A sharp answer does not give way to a rough one to the same question."""
        is_rough = isinstance(content, dict) and content.get("is_whole") is False
        if is_rough and topic != "change" and self._shown.get(topic) == revision:
            return
        if not is_rough:
            self._shown[topic] = revision
        self.news.publish(topic, content | {"revision": revision} if isinstance(content, dict) else content)

    def _finish(self, job: str, has_failed: bool) -> None:
        self.news.publish(f"status:{job}", None)
        if job == "glance":
            self._watch.suspects_all = has_failed
            if not has_failed:
                self.news.publish("problem:glance", None)
                self._ask("sharpen", {})
