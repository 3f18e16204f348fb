"""The instructions that the compiler writes: a small, typed part of LLVM's. `render.py` turns them into text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

BinaryOp = Literal[
    "add", "sub", "mul", "udiv", "sdiv", "srem", "and", "or", "xor", "shl", "lshr", "ashr",
    "fadd", "fsub", "fmul", "fdiv",
]  # fmt: skip
Predicate = Literal["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "oeq", "olt", "ole"]
CastOp = Literal["trunc", "zext", "sext", "sitofp", "uitofp", "fptosi", "fptoui", "bitcast", "ptrtoint", "inttoptr"]


class Type(NamedTuple):
    kind: Literal["int", "float", "pointer", "checked", "void"]
    bits: int
    lanes: int = 1


I1, I8, I16, I32, I64 = (Type("int", bits) for bits in (1, 8, 16, 32, 64))
F32, F64, POINTER, VOID = Type("float", 32), Type("float", 64), Type("pointer", 64), Type("void", 0)
CHECKED = Type("checked", 64)  # A sum or product, and whether it has overflowed.


@cache
def integer(bits: int) -> Type:
    return Type("int", bits)


@cache
def in_lanes(scalar: Type, lanes: int) -> Type:
    return scalar._replace(lanes=lanes)


@dataclass(slots=True, eq=False)
class Operand:
    type: Type


@dataclass(slots=True, eq=False)
class Constant(Operand):
    """The same in every lane."""

    value: int | float


class Zero(Operand):
    __slots__ = ()


class Ramp(Operand):
    """0, 1, 2 and so on."""

    __slots__ = ()


class Poison(Operand):
    __slots__ = ()


@dataclass(slots=True, eq=False)
class FunctionParameter(Operand):
    name: str
    attributes: str = ""


@dataclass(slots=True, eq=False)
class Label:
    name: str


@dataclass(slots=True, eq=False)
class Instruction(Operand):
    """It also stands for its result."""

    operands: tuple[Operand, ...]
    name: str = field(default="", kw_only=True)  # Of its result.


@dataclass(slots=True, eq=False)
class Binary(Instruction):
    op: BinaryOp


@dataclass(slots=True, eq=False)
class Compare(Instruction):
    predicate: Predicate


@dataclass(slots=True, eq=False)
class Cast(Instruction):
    op: CastOp


class Select(Instruction):
    __slots__ = ()


class Freeze(Instruction):
    __slots__ = ()


class IntoFirstLane(Instruction):
    __slots__ = ()


class Splat(Instruction):
    """Copies the first lane to all."""

    __slots__ = ()


@dataclass(slots=True, eq=False)
class Extract(Instruction):
    index: int


@dataclass(slots=True, eq=False)
class Alloca(Instruction):
    item: Type
    count: int | None = None  # For an array.


@dataclass(slots=True, eq=False)
class Offset(Instruction):
    """A pointer, so many items further on."""

    item: Type
    is_in_bounds: bool = True


@dataclass(slots=True, eq=False)
class Access(Instruction):
    """Its last operand is the pointer. Accesses with different alias tags never touch the same memory."""

    is_aligned: bool = True
    alias_tag: int = 0


class Load(Access):
    __slots__ = ()


class Store(Access):
    __slots__ = ()


class Signature(NamedTuple):
    name: str
    result: Type
    parameters: tuple[Type, ...]


@dataclass(slots=True, eq=False)
class FunctionCall(Instruction):
    callee: Signature | Instruction


@dataclass(slots=True, eq=False)
class Branch(Instruction):
    """To its one target; or to the first if its operand holds, and otherwise to the second."""

    targets: tuple[Label, ...]


@dataclass(slots=True, eq=False)
class JumpTable(Instruction):
    cases: dict[int, Label]
    default: Label


class Return(Instruction):
    __slots__ = ()


class FaultReturn(Return):
    """Returns after a check has failed."""

    __slots__ = ()


class Unreachable(Instruction):
    __slots__ = ()


class Annotation(Instruction):
    """Tells a later pass something, and is no code."""

    __slots__ = ()


@dataclass(slots=True, eq=False)
class AuditOnly:
    """Lines that only the audit's kernel has."""

    lines: "Lines"


Line: TypeAlias = Instruction | Label | AuditOnly
Lines: TypeAlias = "list[Line | Lines]"  # The nested lists are filled in later.


class Function(NamedTuple):
    name: str
    result: Type
    parameters: Sequence[FunctionParameter]
    lines: Lines


class Module(NamedTuple):
    functions: Sequence[Function]
    declared: Sequence[Signature]
    alias_tags: int


def flattened(lines: Lines) -> Iterator[Line]:
    pending = [iter(lines)]
    while pending:
        for line in pending[-1]:
            if isinstance(line, list):
                pending.append(iter(line))
                break
            yield line
        else:
            pending.pop()
