"""The text of the LLVM function being written, and the places in the author's source that it stems from."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

from simulator._compiler.ir.regions import SMALLEST_COUNTED, Place, Region
from simulator._machine import layout

Lines: TypeAlias = "list[str | Lines]"  # Instructions, and nested lists of them that are filled in later.
MOST_INSTRUCTIONS = 300_000
AUDIT_ONLY = ";audit "  # Starts a comment that becomes an instruction in the marking kernel.


class Refusal(Exception):
    """The source cannot be compiled. The message is a plain reason, to follow a file and line."""


class Aborted(Exception):
    """Every game that gets here faults, so nothing after this point is reached."""


@dataclass(frozen=True)
class Check:
    """A test at run time. Unless it is one of our limits, plain Python meets the same fault and can word it better."""

    place: Place
    reason: str
    is_limit: bool


class Builder:
    counts_entries = True

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.entry: Lines = []
        self._body: Lines = []
        self.lines = self._body
        self.reachable = True
        self.where = Place("", 0)
        self.size = self.loops = 0
        self.declarations: dict[str, None] = {}
        self.checks: list[Check] = []
        self.marks: dict[Place, int] = {}
        self.copies: Counter[Place] = Counter()  # How often each statement is written out.
        self.is_block_marked = False
        self.regions: list[Region] = []  # Those that are counted, the inner ones first.
        self._region = Region(None, None)
        self.work_bytes = layout.WORK_HEADER_BYTES
        self._alias_tags = self._names = 0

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
        self._region.own[self.where] += 1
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

    def shortcut(self, name: str, *arguments: tuple[str, str]) -> str:
        """Calls one of `_machine/shortcuts.py`. Each gives a byte for each lane."""
        head = f"{self.type('i8')} @fairdice.{name}"
        self.declarations[f"declare {head}({', '.join(type_ for type_, _ in arguments)})"] = None
        return self.emit(f"call {head}({', '.join(' '.join(argument) for argument in arguments)})")

    def fence(self, type_: str, value: str) -> str:
        """The same float or vector, at no cost, but LLVM no longer knows where it came from."""
        if "double" in type_:
            return self.intrinsic("arithmetic.fence", type_, (type_, value))
        count, bits = type_.strip("<>").split(" x i")
        floats = f"<{int(count) * int(bits) // 64} x double>"
        fenced = self.fence(floats, self.emit(f"bitcast {type_} {value} to {floats}"))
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
        self._alias_tags += 1
        return f", !tbaa !{2 * self._alias_tags}"

    def reserve(self) -> Lines:
        spot: Lines = []
        self.lines.append(spot)
        return spot

    def label(self) -> str:
        return self.name("b")

    def place(self, label: str) -> None:
        self.lines.append(f"br label %{label}\n{label}:")
        self.reachable, self.is_block_marked = True, False

    def jump(self, label: str) -> None:
        self.lines.append(f"br label %{label}\n{self.label()}:")
        self.reachable = False

    def jump_if(self, condition: str, label: str, wanted: bool = True) -> None:
        onward = self.label()
        yes, no = (label, onward) if wanted else (onward, label)
        self.do(f"br i1 {condition}, label %{yes}, label %{no}\n{onward}:")
        self.is_block_marked = False

    def lane_bits(self, mask: str) -> str:
        """A mask as an i64 with one bit a lane."""
        bits = self.emit(f"bitcast {self.type('i1')} {mask} to i{self.lanes}")
        return bits if self.lanes == 64 else self.emit(f"zext i{self.lanes} {bits} to i64")

    def any_lane(self, mask: str) -> str:
        return self.emit(f"icmp ne i64 {self.lane_bits(mask)}, 0")

    def accumulate(self, pointer: str, type_: str, value: str) -> None:
        old = self.emit(f"load {type_}, ptr {pointer}")
        self.do(f"store {type_} {self.emit(f'or {type_} {old}, {value}')}, ptr {pointer}")

    def word(self, index: int, buffer: str = "%work") -> str:
        return self.emit(f"getelementptr inbounds i64, ptr {buffer}, i64 {index}")

    def store_word(self, index: int, value: str, buffer: str = "%work") -> None:
        self.do(f"store i64 {value}, ptr {self.word(index, buffer)}")

    def leave_if(self, condition: str | None, reason: str, is_limit: bool) -> None:
        """Ends the kernel's call with a fault. Without a condition it always does."""
        self.checks.append(Check(self.where, reason, is_limit))
        fine, was_marked = self.label(), self.is_block_marked
        if condition:
            self.jump_if(condition, fine, wanted=False)
        self.store_word(layout.FAILED_CHECK, str(len(self.checks)))
        self.do(f"ret i64 1\n{fine}:")
        self.reachable, self.is_block_marked = condition is not None, was_marked

    def mark(self) -> None:
        """Lets an audit see that a game has come by here."""
        self.is_block_marked = True
        if self.lanes == 1:
            pointer, index = self.name("%mark"), self.marks.setdefault(self.where, len(self.marks))
            self.lines.append(f"{AUDIT_ONLY}{pointer} = getelementptr i8, ptr %marks, i64 {index}")
            self.lines.append(f"{AUDIT_ONLY}store i8 1, ptr {pointer}")

    @contextmanager
    def region(self, key: Hashable, is_loop: bool = False) -> Iterator[None]:
        """The marking kernel counts how often it is entered, unless it is small."""
        around, spot, size = self._region, self.reserve(), self.size
        self._region = region = Region(key, around, is_loop)
        try:
            yield
        finally:
            self._region, region.size = around, self.size - size
            if region.size < SMALLEST_COUNTED or self.lanes > 1 or not self.counts_entries:
                around.own.update(region.own)
            else:
                name = f"%entries{len(self.regions)}"
                spot += [
                    f"{AUDIT_ONLY}{name} = getelementptr i64, ptr %entries, i64 {len(self.regions)}",
                    f"{AUDIT_ONLY}{name}.old = load i64, ptr {name}",
                    f"{AUDIT_ONLY}{name}.new = add i64 {name}.old, 1",
                    f"{AUDIT_ONLY}store i64 {name}.new, ptr {name}",
                ]
                self.regions.append(region)

    def text(self, signature: str) -> str:
        tags = ['!0 = !{!"memory"}']
        for tag in range(2, 2 * self._alias_tags + 1, 2):
            tags += [f'!{tag - 1} = !{{!"a{tag}", !0, i64 0}}', f"!{tag} = !{{!{tag - 1}, !{tag - 1}, i64 0}}"]
        head = f"define {signature} nounwind mustprogress alignstack(64) {{"
        return "\n".join([head, *_flat([self.entry, self._body]), "}", *self.declarations, *tags, ""])


def _flat(lines: Lines) -> Iterator[str]:
    pending = [iter(lines)]
    while pending:
        for line in pending[-1]:
            if isinstance(line, list):
                pending.append(iter(line))
                break
            yield line
        else:
            pending.pop()
