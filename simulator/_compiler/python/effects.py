"""A log of what the traced code reads and changes. An index into the log serves as a point in time."""

from collections.abc import Hashable

DICE = "the dice"


class Scratch:
    """Something that the traced code has made, such as a local list or a call's variables."""

    born: int


class Effects:
    def __init__(self) -> None:
        self._log: list[tuple[bool, Hashable]] = []

    def now(self) -> int:
        self._log.append((False, None))
        return len(self._log)

    def read(self, thing: Hashable) -> None:
        self._log.append((False, thing))

    def change(self, thing: Hashable) -> None:
        self._log.append((True, thing))

    def reads_since(self, time: int) -> set[Hashable]:
        return self._since(time, is_change=False)

    def changes_since(self, time: int) -> set[Hashable]:
        return self._since(time, is_change=True)

    def _since(self, time: int, is_change: bool) -> set[Hashable]:
        """What was read or changed since then, among the things that existed before."""
        things = {thing for changed, thing in self._log[time:] if changed == is_change and thing is not None}
        return {thing for thing in things if _born(thing) < time}


def _born(thing: Hashable) -> int:
    """When the thing was made. A variable is logged as its frame and its name."""
    owner = thing[0] if isinstance(thing, tuple) and thing else thing
    return owner.born if isinstance(owner, Scratch) else 0
