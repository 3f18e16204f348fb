"""One game in a scalar kernel, a turn at a time."""

import ctypes

import numpy as np

from simulator._engine.chunks import Fault, Kernel
from simulator._machine import layout
from simulator._model import chance

ADVANCE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 5)
_COLLECT = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 3)


class SteppedGame:
    """It starts from the setup, or from the `words` of a position between two turns."""

    def __init__(self, kernel: Kernel, seed: int, number: int, words: np.ndarray | None = None) -> None:
        self._kernel, self._number, self._entries = kernel, number, kernel.entries()
        self.state, self.work = kernel.fresh_memory()
        self._is_fresh, self.has_stopped = words is None, False
        if words is not None:
            self.state[: len(words)] = words
        key = chance.game_key(seed, number)
        self.work[layout.PAUSE], self.work[layout.KEYS_LOW], self.work[layout.KEYS_HIGH] = (
            1,
            key & chance.MASK_32,
            key >> 32,
        )

    def step(self) -> None:
        """Passes one seat, with the setup before the first and the scoring after the last."""
        buffers = (array.ctypes.data for array in (self.state, self.work, self._kernel.data))
        self.has_stopped = bool(ADVANCE(self._entries.advance)(*buffers, self._is_fresh, 1))
        self._is_fresh = False
        if self.work[layout.FAILED_CHECK]:
            raise Fault(self._number, int(self.work[layout.FAILED_CHECK]) - 1)

    def row(self, width: int) -> list[int]:
        row = np.zeros(width, np.int32)
        _COLLECT(self._entries.collect)(self.work.ctypes.data, 0, row.ctypes.data)
        return row.tolist()
