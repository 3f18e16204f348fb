"""The LLVM function being written: its instructions, the lanes that are active, and its run-time checks."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from simulator._machine import layout

Lines = list[Any]  # Instructions, and nested lists of them that are filled in later.
MOST_INSTRUCTIONS = 300_000


class Refusal(Exception):
    """The source cannot be compiled. The message is a plain reason, to follow a file and line."""


class Retrace(Exception):
    """Something was learned that the code written so far contradicts. Start again, knowing it."""


class Aborted(Exception):
    """Every game that gets here faults, so nothing after this point is reached."""


@dataclass(frozen=True)
class Site:
    """A run-time check. Unless it is one of our limits, plain Python meets the same fault and can word it better."""

    file: str
    line: int
    reason: str
    is_limit: bool


class Code:
    def __init__(self, lanes: int, profile: dict[Hashable, int], facts: dict[Hashable, Any]) -> None:
        self.lanes = lanes
        self.profile = profile  # By slot: the bits that its values were seen to use.
        self.facts = facts  # Survive a Retrace.
        self.entry: Lines = []
        self.body: Lines = []
        self.lines = self.body
        self.mask: Any = True  # True, False where nothing is reached, or a varying Num.
        self.reachable = True
        self.is_outdated = False  # Like a Retrace, but the trace goes on and may learn more.
        self.where = ("", 0)
        self.size = self.loops = 0
        self.declarations: dict[str, None] = {}
        self.sites: list[Site] = []
        self.slots: dict[Hashable, int] = {}
        self.symbols: dict[Hashable, tuple[int, Any]] = {}
        self.work_bytes = layout.WORK_HEADER_BYTES
        self.alias_tags = 0
        self.junctions: list[Any] = []
        self.loop_depth = 0
        self.ambient: dict[str, Any] = {}  # Variables that pass through every call and branch. Never changed in place.
        self.overflow_cells: dict[str, str] = {}
        self._names = 0
        self.fuel = self.alloca("i64")
        self.trouble = self.alloca(self.type("i1"))

    def type(self, scalar: str, varying: bool = True) -> str:
        return f"<{self.lanes} x {scalar}>" if varying and self.lanes > 1 else scalar

    def name(self, prefix: str = "%v") -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def emit(self, instruction: str) -> str:
        name = self.name()
        self.do(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self.size += 1
        if self.size > MOST_INSTRUCTIONS:
            raise Refusal(
                "The rules grow too large once all helpers are written out. Call big helpers in fewer places."
            )
        self.lines.append(instruction)

    def intrinsic(self, name: str, result: str, *arguments: tuple[str, str]) -> str:
        """Calls llvm.NAME, overloaded on its first argument's type."""
        suffix = arguments[0][0].replace("<", "v").replace(" x ", "").replace(">", "").replace("double", "f64")
        self.declarations[f"declare {result} @llvm.{name}.{suffix}({', '.join(t for t, _ in arguments)})"] = None
        return self.emit(f"call {result} @llvm.{name}.{suffix}({', '.join(' '.join(a) for a in arguments)})")

    def fence(self, type_: str, value: str) -> str:
        """The same integer vector, at no cost, but LLVM no longer knows where it came from."""
        count, bits = type_.strip("<>").split(" x i")
        floats = f"<{int(count) * int(bits) // 64} x double>"
        fenced = self.intrinsic("arithmetic.fence", floats, (floats, self.emit(f"bitcast {type_} {value} to {floats}")))
        return self.emit(f"bitcast {floats} {fenced} to {type_}")

    def alloca(self, type_: str) -> str:
        name = self.name()
        self.entry.append(f"{name} = alloca {type_}")
        return name

    def work_space(self, size: int) -> int:
        """The offset of that many bytes in the work buffer, for what is too large for the stack."""
        offset = self.work_bytes
        self.work_bytes += layout.padded(size)
        return offset

    def alias_tag(self) -> str:
        """Marks accesses to one array, which tells LLVM that they touch no other."""
        self.alias_tags += 1
        return f", !tbaa !{2 * self.alias_tags}"

    def reserve(self) -> Lines:
        spot: Lines = []
        self.lines.append(spot)
        return spot

    @contextmanager
    def at(self, spot: Lines, mask: Any = True) -> Iterator[None]:
        saved = self.lines, self.mask, self.reachable
        self.lines, self.mask, self.reachable = spot, mask, True
        try:
            yield
        finally:
            self.lines, self.mask, self.reachable = saved

    def label(self) -> str:
        return self.name("b")

    def place(self, label: str) -> None:
        self.lines.append(f"br label %{label}\n{label}:")
        self.reachable = True

    def jump(self, label: str) -> None:
        self.lines.append(f"br label %{label}\n{self.label()}:")
        self.reachable = False

    def jump_if(self, condition: str, label: str, wanted: bool = True) -> None:
        onward = self.label()
        yes, no = (label, onward) if wanted else (onward, label)
        self.do(f"br i1 {condition}, label %{yes}, label %{no}\n{onward}:")

    def lane_bits(self, mask: str) -> str:
        """A mask as an i64 with one bit a lane."""
        bits = self.emit(f"bitcast {self.type('i1')} {mask} to i{self.lanes}")
        return bits if self.lanes == 64 else self.emit(f"zext i{self.lanes} {bits} to i64")

    def any_lane(self, mask: str) -> str:
        return self.emit(f"icmp ne i64 {self.lane_bits(mask)}, 0")

    def check(self, bad: Any, reason: str, is_limit: bool = False) -> None:
        """Faults where `bad` holds. In lanes it only notes trouble: the game is then played again on its own."""
        if bad is False:
            return
        if self.lanes == 1:
            self.sites.append(Site(*self.where, reason, is_limit))
            fine = self.label()
            if bad is not True:
                self.jump_if(bad.ref, fine, wanted=False)
            self.store_word(layout.FAULT_SITE, str(len(self.sites)))
            self.do(f"ret i64 1\n{fine}:")
            self.reachable = bad is not True
        else:
            self.accumulate(self.trouble, self.type("i1"), (self.mask & bad).spread().ref)
        if bad is True:
            raise Aborted

    def accumulate(self, pointer: str, type_: str, value: str) -> None:
        old = self.emit(f"load {type_}, ptr {pointer}")
        self.do(f"store {type_} {self.emit(f'or {type_} {old}, {value}')}, ptr {pointer}")

    def overflow_cell(self, scalar: str) -> str:
        if scalar not in self.overflow_cells:
            self.overflow_cells[scalar] = self.alloca(self.type(scalar))
            self.entry.append(f"store {self.type(scalar)} zeroinitializer, ptr {self.overflow_cells[scalar]}")
        return self.overflow_cells[scalar]

    def word(self, index: int) -> str:
        return self.emit(f"getelementptr inbounds i64, ptr %work, i64 {index}")

    def store_word(self, index: int, value: str) -> None:
        self.do(f"store i64 {value}, ptr {self.word(index)}")

    def learn(self, key: Hashable, fact: Any = True) -> Retrace:
        self.facts[key] = fact
        return Retrace()

    def symbol(self, thing: Any) -> int:
        """A number, from 1, that stands for a word, None, or any other object that is not a number."""
        return self.symbols.setdefault(symbol_key(thing), (len(self.symbols) + 1, thing))[0]

    def text(self, signature: str) -> str:
        lines: list[str] = []
        pending = [iter([self.entry, self.body])]
        while pending:
            for line in pending[-1]:
                if isinstance(line, list):
                    pending.append(iter(line))
                    break
                lines.append(line)
            else:
                pending.pop()
        tags = ['!0 = !{!"memory"}']
        for tag in range(2, 2 * self.alias_tags + 1, 2):
            tags += [f'!{tag - 1} = !{{!"a{tag}", !0, i64 0}}', f"!{tag} = !{{!{tag - 1}, !{tag - 1}, i64 0}}"]
        return "\n".join(
            [f"define {signature} nounwind mustprogress alignstack(64) {{", *lines, "}", *self.declarations, *tags, ""]
        )


def symbol_key(thing: Any) -> Hashable:
    return thing if isinstance(thing, str) else id(thing)
