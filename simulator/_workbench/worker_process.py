"""Runs requests in a worker process. A new request cancels the one before it."""

import asyncio
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass

from simulator._workbench.messages import Json, Problem, Request

Listener = Callable[[str, Json], None]
_LONGEST_LINE = 1 << 30
_SECONDS_TO_FINISH = 0.1  # Before a request is cancelled, in case it is nearly done.
_SECONDS_TO_YIELD, _SECONDS_TO_COMPILE = 2, 60  # Before a worker that ignores the cancelling is killed.


@dataclass(frozen=True)
class _Pending:
    request: Request
    listener: Listener  # Gets each reply, and at last the topic "done".


class WorkerProcess:
    """`is_background` lowers its priority. `is_reused` keeps the process, and what it compiled, between requests."""

    def __init__(self, is_background: bool, is_reused: bool) -> None:
        self._is_background, self._is_reused = is_background, is_reused
        self._process: asyncio.subprocess.Process | None = None
        self._starting = asyncio.Lock()
        self._next: _Pending | None = None
        self._serving: asyncio.Task[None] | None = None
        self._cancelling: asyncio.Task[None] | None = None
        self._is_busy = self._is_compiling = self._is_killed = False

    def ask(self, request: Request, listener: Listener) -> None:
        self.cancel()
        self._next = _Pending(request, listener)
        if not self._serving or self._serving.done():
            self._serving = asyncio.create_task(self._serve())

    def cancel(self) -> None:
        """Unlike `stop`, it lets the compiler finish, since the next request needs its work."""
        self._next = None
        if self._is_busy and not self._cancelling:
            self._cancelling = asyncio.create_task(self._cancel_or_kill())

    def stop(self) -> None:
        self._next = None
        if self._is_busy:
            self._kill()

    async def close(self) -> None:
        self._next = None
        async with self._starting:
            self._kill()
        if self._serving:
            await self._serving
        if self._process:
            await self._process.communicate()

    async def started(self) -> asyncio.subprocess.Process:
        async with self._starting:
            if not self._process or self._process.returncode is not None:
                # -P keeps the user's folder off the path. In its own session, Ctrl-C is for the server alone.
                flags = ["--background"] if self._is_background else []
                self._process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", "simulator._workbench.worker", *flags),
                    stdin=asyncio.subprocess.PIPE,
                    stdout=asyncio.subprocess.PIPE,
                    limit=_LONGEST_LINE,
                    start_new_session=True,
                )
                self._is_killed = False
            return self._process

    def _kill(self) -> None:
        self._is_killed = True
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _cancel_or_kill(self) -> None:
        await asyncio.sleep(0 if self._is_background else _SECONDS_TO_FINISH)
        if self._process and self._process.stdin:
            self._process.stdin.write(b"\n")  # An empty line cancels.
        waited = 0
        while waited < (_SECONDS_TO_COMPILE if self._is_compiling else _SECONDS_TO_YIELD):
            await asyncio.sleep(1)
            waited += 1
        self._kill()

    async def _serve(self) -> None:
        while self._next:
            process = await self.started()
            pending, self._next = self._next, None
            if pending:
                self._is_busy, self._is_compiling = True, False
                is_done = await self._exchange(process, pending)
                self._is_busy = False
                if self._cancelling:
                    self._cancelling.cancel()
                    self._cancelling = None
                await self._finish(process, pending, is_done)

    async def _exchange(self, process: asyncio.subprocess.Process, pending: _Pending) -> bool:
        """Sends the request and passes on its replies. Returns False if the process has ended."""
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(asdict(pending.request)).encode() + b"\n")
        while (line := await process.stdout.readline()).endswith(b"\n"):
            topic, content = json.loads(line)
            if topic == "done":
                return True
            if topic == "status":
                self._is_compiling = content["is_compiling"] and not content["stuck_at"]
            if not self._is_killed:
                pending.listener(topic, content)
        return False

    async def _finish(self, process: asyncio.subprocess.Process, pending: _Pending, is_done: bool) -> None:
        if is_done and not self._is_reused:
            self._kill()
        if self._is_killed or not is_done:
            await process.communicate()
        if not (is_done or self._is_killed):
            pending.listener("problem", asdict(Problem(_crash(process.returncode or 0))))
        pending.listener("done", is_done)


def _crash(status: int) -> str:
    cause = f"signal {-status}" if status < 0 else f"exit status {status}"
    return (
        f"The process that plays the game has ended, with {cause}. Look for code that exits, calls native code or "
        "fills the memory. Save the file, or change a rule, to try again."
    )
