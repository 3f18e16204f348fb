"""Looks up a small table of bytes in all lanes at once.

It is written item by item, in no processor's own terms. LLVM knows the pattern, and makes it one byte shuffle.
"""

from simulator._compiler.ir.code import Code
from simulator._machine import native


def shuffle_width(code: Code) -> int:
    """How many bytes of a table one shuffle reaches."""
    return code.lanes if "+avx512vbmi" in native.processor()[1].split(",") else min(code.lanes, 32)


def shuffled(code: Code, table: str, indices: str) -> str:
    """table[index % shuffle_width] in each lane. `table` is a pointer."""
    width, vector = shuffle_width(code), code.type("i8")
    part = f"<{width} x i8>"
    _define(code, width)
    table = _whole(code, part, code.emit(f"load {part}, ptr {table}, align 1"))
    indices, result = code.emit(f"and {vector} {indices}, splat (i8 {width - 1})"), code.alloca(vector)
    for start in range(0, code.lanes, width):
        lanes = ", ".join(f"i32 {start + lane}" for lane in range(width))
        own = code.emit(f"shufflevector {vector} {indices}, {vector} poison, <{width} x i32> <{lanes}>")
        found = code.emit(f"call {part} @shuffle({part} {table}, {part} {_whole(code, part, own)})")
        place = code.emit(f"getelementptr inbounds i8, ptr {result}, i64 {start}")
        code.do(f"store {part} {code.fence(part, found)}, ptr {place}")
    return code.emit(f"load {vector}, ptr {result}")


def _define(code: Code, width: int) -> None:
    part, so_far = f"<{width} x i8>", "poison"
    lines = [f"define internal {part} @shuffle({part} %table, {part} %indices) alwaysinline {{"]
    for lane in range(width):
        lines += [
            f"%i{lane} = extractelement {part} %indices, i32 {lane}",
            f"%t{lane} = extractelement {part} %table, i8 %i{lane}",
            f"%r{lane} = insertelement {part} {so_far}, i8 %t{lane}, i32 {lane}",
        ]
        so_far = f"%r{lane}"
    code.declarations["\n".join([*lines, f"ret {part} {so_far}", "}"])] = None


def _whole(code: Code, type_: str, value: str) -> str:
    """Through memory, or LLVM would trace each item back to its origin and miss the pattern."""
    pointer = code.alloca(type_)
    code.do(f"store {type_} {value}, ptr {pointer}")
    return code.emit(f"load volatile {type_}, ptr {pointer}")
