"""Appends instructions to a list of lines, and works out their types."""

from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.instructions import I1, I64, POINTER, VOID, Instruction, Label, Lines, Operand, Type

STATE, WORK = ir.FunctionParameter(POINTER, "state", "noalias"), ir.FunctionParameter(POINTER, "work", "noalias")
DATA = ir.FunctionParameter(POINTER, "data", "noalias readonly")


def like(operand: Operand, other: Operand | int) -> Operand:
    return other if isinstance(other, Operand) else ir.Constant(operand.type, other)


def word_of(value: Operand | int) -> Operand:
    return value if isinstance(value, Operand) else ir.Constant(I64, value)


class Emitter:
    """Where an operand may be an int, that is a constant of the type that fits there."""

    value_prefix, label_prefix = "v", "b"

    def __init__(self) -> None:
        self.lines: Lines = []
        self.declared: dict[ir.Signature, None] = {}
        self._names = 0

    def name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def label(self) -> Label:
        return Label(self.name(self.label_prefix))

    def do(self, instruction: Instruction) -> None:
        self.lines.append(instruction)

    def emit(self, instruction: Instruction, name: str = "") -> Instruction:
        """For one with a result."""
        instruction.name = name or self.name(self.value_prefix)
        self.do(instruction)
        return instruction

    def binary(self, op: ir.BinaryOp, a: Operand, b: Operand | int) -> Instruction:
        return self.emit(ir.Binary(a.type, (a, like(a, b)), op))

    def compare(self, predicate: ir.Predicate, a: Operand, b: Operand | int) -> Instruction:
        return self.emit(ir.Compare(ir.in_lanes(I1, a.type.lanes), (a, like(a, b)), predicate))

    def cast(self, op: ir.CastOp, value: Operand, to: Type) -> Instruction:
        return self.emit(ir.Cast(to, (value,), op))

    def select(self, condition: Operand, a: Operand, b: Operand | int) -> Instruction:
        return self.emit(ir.Select(a.type, (condition, a, like(a, b))))

    def freeze(self, value: Operand) -> Instruction:
        return self.emit(ir.Freeze(value.type, (value,)))

    def broadcast(self, value: Operand, lanes: int) -> Operand:
        vector = ir.in_lanes(value.type, lanes)
        return self.emit(ir.Splat(vector, (self.emit(ir.IntoFirstLane(vector, (value,))),)))

    def offset(self, pointer: Operand, item: Type, count: Operand | int) -> Instruction:
        return self.emit(ir.Offset(POINTER, (pointer, word_of(count)), item))

    def word(self, index: int, buffer: Operand = WORK) -> Instruction:
        return self.offset(buffer, I64, index)

    def load(self, type_: Type, pointer: Operand, is_aligned: bool = True, alias_tag: int = 0) -> Instruction:
        return self.emit(ir.Load(type_, (pointer,), is_aligned, alias_tag))

    def store(self, value: Operand | int, pointer: Operand, is_aligned: bool = True, alias_tag: int = 0) -> None:
        self.do(ir.Store(VOID, (word_of(value), pointer), is_aligned, alias_tag))

    def store_word(self, index: int, value: Operand | int, buffer: Operand = WORK) -> None:
        self.store(value, self.word(index, buffer))

    def update(self, pointer: Operand, op: ir.BinaryOp, value: Operand | int) -> None:
        value = word_of(value)
        self.store(self.binary(op, self.load(value.type, pointer), value), pointer)

    def call(self, name: str, result: Type, *arguments: Operand) -> Instruction:
        signature = ir.Signature(name, result, tuple(argument.type for argument in arguments))
        self.declared[signature] = None
        call = ir.FunctionCall(result, arguments, signature)
        if result is not VOID:
            return self.emit(call)
        self.do(call)
        return call

    def intrinsic(self, name: str, result: Type, *arguments: Operand) -> Instruction:
        """Calls llvm.NAME, overloaded on its first argument's type."""
        kind, bits, lanes = arguments[0].type
        return self.call(f"llvm.{name}.{f'v{lanes}' * (lanes > 1)}{kind[0]}{bits}", result, *arguments)

    def return_(self, value: Operand | int) -> None:
        self.do(ir.Return(VOID, (word_of(value),)))
