"""One worker process, and the one request that counts: the latest."""

import asyncio
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass

from simulator._workbench.messages import Json, Request

Listener = Callable[[str, Json], None]
_LONGEST_LINE = 1 << 30
_GRACE, _PATIENCE, _PATIENCE_WITH_COMPILER = 0.1, 2, 60  # Seconds.


@dataclass(frozen=True)
class _Order:
    request: Request
    listener: Listener  # Gets each reply, and at last the topic "done".


class Lane:
    """`is_patient` lets other lanes go first. `stays` keeps the process, and all that it has compiled."""

    def __init__(self, is_patient: bool, stays: bool) -> None:
        self._is_patient, self._stays = is_patient, stays
        self._process: asyncio.subprocess.Process | None = None
        self._starting = asyncio.Lock()
        self._next: _Order | None = None
        self._serving: asyncio.Task[None] | None = None
        self._giving_up: asyncio.Task[None] | None = None
        self._is_busy = self._is_compiling = self._is_killed = False

    def ask(self, request: Request, listener: Listener) -> None:
        self.cancel()
        self._next = _Order(request, listener)
        if not self._serving or self._serving.done():
            self._serving = asyncio.create_task(self._serve())

    def cancel(self) -> None:
        """Gently: what is nearly done may finish, and so may the compiler, whose work the next request needs."""
        self._next = None
        if self._is_busy and not self._giving_up:
            self._giving_up = asyncio.create_task(self._give_up())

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
                self._process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", "simulator._workbench.worker", *["--patient"] * self._is_patient),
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

    async def _give_up(self) -> None:
        await asyncio.sleep(0 if self._is_patient else _GRACE)
        if self._process and self._process.stdin:
            self._process.stdin.write(b"\n")
        waited = 0
        while waited < (_PATIENCE_WITH_COMPILER if self._is_compiling else _PATIENCE):
            await asyncio.sleep(1)
            waited += 1
        self._kill()

    async def _serve(self) -> None:
        while self._next:
            process = await self.started()
            order, self._next = self._next, None
            if order:
                self._is_busy, self._is_compiling = True, False
                is_done = await self._carry_out(process, order)
                self._is_busy = False
                if self._giving_up:
                    self._giving_up.cancel()
                    self._giving_up = None
                await self._wind_up(process, order, is_done)

    async def _carry_out(self, process: asyncio.subprocess.Process, order: _Order) -> bool:
        """Returns False if the process has ended."""
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps(asdict(order.request)).encode() + b"\n")
        while (line := await process.stdout.readline()).endswith(b"\n"):
            topic, content = json.loads(line)
            if topic == "done":
                return True
            if topic == "status":
                self._is_compiling = content["is_compiling"] and not content["stuck_at"]
            if not self._is_killed:
                order.listener(topic, content)
        return False

    async def _wind_up(self, process: asyncio.subprocess.Process, order: _Order, is_done: bool) -> None:
        if is_done and not self._stays:
            self._kill()
        if self._is_killed or not is_done:
            await process.communicate()
        if not (is_done or self._is_killed):
            order.listener("problem", _crash(process.returncode or 0))
        order.listener("done", is_done)


def _crash(status: int) -> str:
    cause = f"signal {-status}" if status < 0 else f"exit status {status}"
    return (
        f"The process that plays the game has ended, with {cause}. Look for code that exits, calls native code or "
        "fills the memory. Save the file, or change a rule, to try again."
    )
