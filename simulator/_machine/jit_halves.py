"""Eight numbers of 32 bits at a time, for writing Numba's intrinsics."""

from dataclasses import dataclass

from llvmlite import ir
from numba.core import cgutils

from simulator._machine.shortcuts import PERMUTED
from simulator._machine.structs import STRIDE

MOST = 2**31 - 1
_HALVES, _WORDS, _BYTES = (ir.VectorType(ir.IntType(bits), STRIDE) for bits in (32, 64, 8))
_FLOATS = ir.VectorType(ir.FloatType(), STRIDE)
_PLACES_OF_BITS = b"".join(bytes(at for at in range(8) if bits >> at & 1).ljust(8, b"\0") for bits in range(256))


def spread(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    first = builder.insert_element(ir.Constant(ir.VectorType(number.type, STRIDE), None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), STRIDE), None))


def places_of_bits(builder: ir.IRBuilder, bits: ir.Value) -> ir.Value:
    """Of up to eight, in the first lanes."""
    table = cgutils.global_constant(builder, "places_of_bits", cgutils.make_bytearray(_PLACES_OF_BITS))
    row = builder.gep(builder.bitcast(table, _BYTES.as_pointer()), [bits])
    return builder.zext(builder.load(row, align=1), _HALVES)


@dataclass(frozen=True)
class Eight:
    """Numbers or truths. Each operation writes its instruction."""

    builder: ir.IRBuilder
    vector: ir.Value

    @classmethod
    def at(cls, builder: ir.IRBuilder, halves: ir.Value, row: int = 0) -> "Eight":
        place = builder.gep(builder.bitcast(halves, _HALVES.as_pointer()), [ir.IntType(64)(row)])
        return cls(builder, builder.load(place, align=4))

    @classmethod
    def of_words(cls, builder: ir.IRBuilder, words: ir.Value) -> "Eight":
        """Each as near as it can be."""
        whole = cls(builder, builder.load(builder.bitcast(words, _WORDS.as_pointer()), align=8))
        return cls(builder, builder.trunc(whole.at_most(MOST).at_least(-MOST - 1).vector, _HALVES))

    def _like(self, vector: ir.Value) -> "Eight":
        return Eight(self.builder, vector)

    def _given(self, other: "Eight | int") -> ir.Value:
        return other.vector if isinstance(other, Eight) else ir.Constant(self.vector.type, [other] * STRIDE)

    def __add__(self, other: "Eight | int") -> "Eight":
        return self._like(self.builder.add(self.vector, self._given(other)))

    def __sub__(self, other: "Eight | int") -> "Eight":
        return self._like(self.builder.sub(self.vector, self._given(other)))

    def __mul__(self, other: "Eight | int") -> "Eight":
        return self._like(self.builder.mul(self.vector, self._given(other)))

    def __and__(self, other: "Eight | int") -> "Eight":
        return self._like(self.builder.and_(self.vector, self._given(other)))

    def __or__(self, other: "Eight | int") -> "Eight":
        return self._like(self.builder.or_(self.vector, self._given(other)))

    def __rshift__(self, other: int) -> "Eight":
        return self._like(self.builder.lshr(self.vector, self._given(other)))

    def __neg__(self) -> "Eight":
        return self._like(self.builder.sub(self._given(0), self.vector))

    def __invert__(self) -> "Eight":
        return self._like(self.builder.xor(self.vector, self._given(1)))

    def __gt__(self, other: "Eight | int") -> "Eight":
        return self._like(self.builder.icmp_signed(">", self.vector, self._given(other)))

    def __lt__(self, other: "Eight | int") -> "Eight":
        return self._like(self.builder.icmp_signed("<", self.vector, self._given(other)))

    def differs(self, other: "Eight | int") -> "Eight":
        return self._like(self.builder.icmp_signed("!=", self.vector, self._given(other)))

    def where(self, truths: "Eight", otherwise: "Eight | int") -> "Eight":
        return self._like(self.builder.select(truths.vector, self.vector, self._given(otherwise)))

    def at_least(self, other: "Eight | int") -> "Eight":
        return self.where(self > other, other)

    def at_most(self, other: "Eight | int") -> "Eight":
        return self.where(self < other, other)

    def first(self, count: ir.Value) -> "Eight":
        """With zeros after so many."""
        builder, lanes = self.builder, ir.Constant(_HALVES, list(range(STRIDE)))
        return self.where(self._like(lanes) < self._like(spread(builder, builder.trunc(count, _HALVES.element))), 0)

    def float_bits(self) -> "Eight":
        return self._like(self.builder.bitcast(self.builder.sitofp(self.vector, _FLOATS), _HALVES))

    def scaled(self, float_bits: "Eight") -> "Eight":
        """Rounded toward 0."""
        builder = self.builder
        product = builder.fmul(builder.sitofp(self.vector, _FLOATS), builder.bitcast(float_bits.vector, _FLOATS))
        return self._like(builder.fptosi(product, _HALVES))

    def bits(self) -> ir.Value:
        """Of truths, as a word."""
        return self.builder.zext(self.builder.bitcast(self.vector, ir.IntType(STRIDE)), ir.IntType(64))

    def store(self, items: ir.Value) -> None:
        """As wide as those are."""
        vector = self.builder.trunc(self.vector, ir.VectorType(items.type.pointee, STRIDE))
        self.builder.store(vector, self.builder.bitcast(items, vector.type.as_pointer()), align=2)

    def append(self, count: ir.Value, *columns: tuple[ir.Value, "Eight"]) -> ir.Value:
        """Of truths: where they hold, it adds the numbers to each array that has so many. Returns the new count."""
        builder, bits = self.builder, self.bits()
        permuted = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_HALVES, [_HALVES] * 2), PERMUTED)
        order = places_of_bits(builder, bits)
        for array, numbers in columns:
            self._like(builder.call(permuted, [numbers.vector, order])).store(builder.gep(array, [count]))
        return builder.add(count, builder.ctpop(bits))
