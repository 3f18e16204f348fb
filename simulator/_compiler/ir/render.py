"""Instructions as LLVM text. This is the compiler's last step, and nothing reads the text back."""

import struct
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.instructions import I32, Function, Instruction, Label, Module, Operand, Type

_TYPES = {"float": "double", "pointer": "ptr", "checked": "{i64, i1}", "void": "void"}


class Texts(NamedTuple):
    usual: str
    for_audit: str


def rendered(module: Module) -> Texts:
    lines = [line for function in module.functions for line in _function(function)]
    for name, result, parameters in module.declared:
        lines.append(f"declare {_type(result)} @{name}({', '.join(map(_type, parameters))})")
    lines.append('!0 = !{!"memory"}')
    for tag in range(2, 2 * module.alias_tags + 1, 2):
        lines += [f'!{tag - 1} = !{{!"a{tag}", !0, i64 0}}', f"!{tag} = !{{!{tag - 1}, !{tag - 1}, i64 0}}"]
    usual = [line for line in lines if not isinstance(line, _AuditText)]
    return Texts("\n".join(usual) + "\n", "\n".join(lines) + "\n")


class _AuditText(str):
    pass


def _function(function: Function) -> Iterator[str]:
    words = ([_type(given.type), *given.attributes.split(), f"%{given.name}"] for given in function.parameters)
    head = f"{_type(function.result)} @{function.name}({', '.join(map(' '.join, words))})"
    yield f"define {head} nounwind mustprogress alignstack(64) {{"
    yield from map(_line, ir.flattened(function.lines))
    yield "}"


def _line(line: ir.Line) -> str:
    if isinstance(line, Instruction):
        return f"%{line.name} = {_instruction(line)}" if line.name else _instruction(line)
    return f"{line.name}:" if isinstance(line, Label) else _AuditText("\n".join(map(_line, ir.flattened(line.lines))))


def _instruction(line: Instruction) -> str:
    """The commonest come first."""
    given = line.operands
    match line:
        case ir.Binary():
            return f"{line.op} {_typed(given[0])}, {_value(given[1])}"
        case ir.Access():
            head = f"load {_type(line.type)}" if isinstance(line, ir.Load) else f"store {_typed(given[0])}"
            alias = f", !tbaa !{2 * line.alias_tag}" if line.alias_tag else ""
            return f"{head}, {_typed(given[-1])}{'' if line.is_aligned else ', align 1'}{alias}"
        case ir.Branch():
            return f"br {', '.join([*map(_typed, given), *(f'label %{target.name}' for target in line.targets)])}"
        case ir.Offset():
            return f"getelementptr {'inbounds ' * line.is_in_bounds}{_type(line.item)}, {_listed(given)}"
        case ir.Compare():
            family = "fcmp" if given[0].type.kind == "float" else "icmp"
            return f"{family} {line.predicate} {_typed(given[0])}, {_value(given[1])}"
        case ir.Cast():
            return f"{line.op} {_typed(given[0])} to {_type(line.type)}"
        case ir.Select():
            return f"select {_listed(given)}"
        case ir.Alloca():
            return f"alloca {_type(line.item)}" if line.count is None else f"alloca [{line.count} x {_type(line.item)}]"
        case ir.FunctionCall():
            callee = f"@{line.callee.name}" if isinstance(line.callee, ir.Signature) else _value(line.callee)
            return f"call {_type(line.type)} {callee}({_listed(given)})"
        case ir.Return():
            return f"ret {_listed(given) or 'void'}"
        case ir.Extract():
            return f"extractvalue {_typed(given[0])}, {line.index}"
        case ir.Freeze():
            return f"freeze {_typed(given[0])}"
        case ir.IntoFirstLane():
            return f"insertelement {_listed([ir.Poison(line.type), given[0]])}, i64 0"
        case ir.Splat():
            firsts = ir.Zero(ir.in_lanes(I32, line.type.lanes))
            return f"shufflevector {_listed([given[0], ir.Poison(line.type), firsts])}"
        case ir.JumpTable():
            cases = (f"{_type(given[0].type)} {number}, label %{label.name}" for number, label in line.cases.items())
            return f"switch {_typed(given[0])}, label %{line.default.name} [{' '.join(cases)}]"
        case ir.Unreachable():
            return "unreachable"
    raise TypeError(f"{type(line).__name__} is no code")


@cache
def _type(type_: Type) -> str:
    scalar = "float" if type_[:2] == ir.F32[:2] else _TYPES.get(type_.kind, f"i{type_.bits}")
    return f"<{type_.lanes} x {scalar}>" if type_.lanes > 1 else scalar


def _listed(operands: Iterable[Operand]) -> str:
    return ", ".join(map(_typed, operands))


def _typed(operand: Operand) -> str:
    return f"{_type(operand.type)} {_value(operand)}"


def _value(operand: Operand) -> str:
    if isinstance(operand, (Instruction, ir.FunctionParameter)):
        return f"%{operand.name}"
    if isinstance(operand, ir.Ramp):
        return f"<{', '.join(f'i{operand.type.bits} {lane}' for lane in range(operand.type.lanes))}>"
    if not isinstance(operand, ir.Constant):
        return "zeroinitializer" if isinstance(operand, ir.Zero) else "poison"
    text = _literal(operand.value, operand.type)
    return f"splat ({_type(ir.in_lanes(operand.type, 1))} {text})" if operand.type.lanes > 1 else text


def _literal(value: float, type_: Type) -> str:
    if type_.kind == "float":
        return "0x" + struct.pack(">d", value).hex()
    half = 1 << type_.bits - 1
    return str(bool(value)).lower() if type_.bits == 1 else str((int(value) + half) % (2 * half) - half)
