"""The match that this thread is playing as plain Python, for code that is not handed the game."""

from contextvars import ContextVar
from typing import Any

PLAYING: ContextVar[Any] = ContextVar("the match", default=None)
