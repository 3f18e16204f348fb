"""Processor-specific functions. A vector kernel only declares them, and they are defined when it is compiled.

So a kernel's text is the same everywhere, and can be sent to a cluster of other machines.
"""

from collections.abc import Collection, Mapping

PART = 16  # How many bytes of a lookup table a byte shuffle reaches on any processor.
PREFIX = "fairdice."
_X86 = {32: ("+avx2", "avx2", ""), 64: ("+avx512bw", "avx512", ".512")}  # The feature, and its instructions' names.
PAIR_SUMS, PACKED, PERMUTED = "fairdice_pair_sums", "fairdice_packed", "fairdice_permuted"


def for_bots(features: Collection[str]) -> str:
    """As a module in LLVM text."""
    lanes = next((lanes for lanes in (64, 32) if _X86[lanes][0] in features), 0)
    lines, needed = [], dict[str, None]()
    for name, write, given, result in (
        (PAIR_SUMS, _FunctionWriter.pair_sums, "<32 x i16>", "<16 x i32>"),
        (PACKED, _FunctionWriter.packed, "<16 x i32>", "<32 x i16>"),
        (PERMUTED, _FunctionWriter.permuted, "<8 x i32>", "<8 x i32>"),
    ):
        returned = write(writer := _FunctionWriter(lanes, features, needed))
        head = f"define {result} @{name}({given} %a, {given} %b) alwaysinline {{"
        lines += [head, *writer.lines, f"ret {result} {returned}", "}"]
    return "\n".join([*lines, *needed])


def definitions(lanes_by_name: Mapping[str, int], features: Collection[str]) -> str:
    """As a module in LLVM text. A name may end in a size, as in "fairdice.look_up32"."""
    lines, needed = [], dict[str, None]()
    for name, lanes in lanes_by_name.items():
        writer, stem = _FunctionWriter(lanes, features, needed), name.rstrip("0123456789")
        sizes = [int(name.removeprefix(stem))] if stem != name else []
        arguments, result = getattr(writer, stem.removeprefix(PREFIX))(*sizes)
        head = f"define {writer.bytes} @{name}({arguments}) alwaysinline {{"
        lines += [head, *writer.lines, f"ret {writer.bytes} {result}", "}"]
    return "\n".join([*lines, *needed])


class _FunctionWriter:
    """Each public method writes one function, and returns its result, after its arguments if those vary."""

    def __init__(self, lanes: int, features: Collection[str], needed: dict[str, None]) -> None:
        self._lanes, self._features, self._needed = lanes, features, needed
        self._is_one_register = lanes in _X86 and _X86[lanes][0] in features
        self.bytes = f"<{lanes} x i8>"
        self.lines: list[str] = []

    def look_up(self, size: int) -> tuple[str, str]:
        """table[index] for indices below the size. It may read up to 63 bytes past the end."""
        is_wide = self._is_one_register and self._lanes == 64 and "+avx512vbmi" in self._features
        result = ""
        for start in range(0, size, 64 if is_wide else PART):
            place = self._emit(f"getelementptr inbounds i8, ptr %table, i64 {start}")
            if is_wide:
                table = self._emit(f"load {self.bytes}, ptr {place}, align 1")
                found = self._call("x86.avx512.permvar.qi.512", self.bytes, self.bytes, table, "%index")
            else:
                found = self._in_part(self._emit(f"load <{PART} x i8>, ptr {place}, align 1"), size)
            if start:
                beyond = self._emit(f"icmp {'s' if size <= 128 else 'u'}ge {self.bytes} %index, splat (i8 {start})")
                found = self._emit(f"select <{self._lanes} x i1> {beyond}, {self.bytes} {found}, {self.bytes} {result}")
            result = found
        return f"ptr %table, {self.bytes} %index", result

    def narrow(self) -> tuple[str, str]:
        """Narrows 32-bit numbers below 256 to bytes."""
        lanes, quarter = self._lanes, self._lanes // 4
        wide, part, halves = f"<{lanes} x i32>", f"<{quarter} x i32>", f"<{lanes // 2} x i16>"
        if not self._is_one_register:
            return f"{wide} %numbers", self._emit(f"trunc {wide} %numbers to {self.bytes}")
        parts = [self._shuffle(wide, "%numbers", range(at, at + quarter)) for at in range(0, lanes, quarter)]
        pairs = [self._call(self._x86("packusdw"), halves, part, *parts[at : at + 2]) for at in (0, 2)]
        packed = self._call(self._x86("packuswb"), self.bytes, halves, *pairs)
        # Packing works within each 16 bytes, which leaves groups of four lanes out of order.
        order = [4 * block + source for source in range(4) for block in range(lanes // 16)]
        ordered = self._shuffle(part, self._emit(f"bitcast {self.bytes} {packed} to {part}"), order)
        return f"{wide} %numbers", self._emit(f"bitcast {part} {ordered} to {self.bytes}")

    def addend(self) -> tuple[str, str]:
        """Hides a constant from LLVM, so that adding it in some lanes stays one masked addition."""
        if not (self._is_one_register and self._lanes == 64):
            return f"{self.bytes} %constant", "%constant"
        floats = self._emit(f"bitcast {self.bytes} %constant to <8 x double>")
        fenced = self._call("arithmetic.fence.v8f64", "<8 x double>", "<8 x double>", floats)
        return f"{self.bytes} %constant", self._emit(f"bitcast <8 x double> {fenced} to {self.bytes}")

    def spread(self) -> tuple[str, str]:
        """One byte in all lanes. That takes AVX2 two of its scarce shuffles, but none if it is read from a table."""
        if not (self._is_one_register and self._lanes == 32):
            first = self._emit(f"insertelement {self.bytes} poison, i8 %byte, i64 0")
            return "i8 %byte", self._shuffle(self.bytes, first, [0] * self._lanes)
        fourfold = ", ".join(f"i32 u0x{byte * 0x01010101:08x}" for byte in range(256))
        self._needed[f"@fourfold = private constant [256 x i32] [{fourfold}]"] = None
        place = self._emit(f"getelementptr inbounds i32, ptr @fourfold, i64 {self._emit('zext i8 %byte to i64')}")
        first = self._emit(f"insertelement <8 x i32> poison, i32 {self._emit(f'load i32, ptr {place}')}, i64 0")
        return "i8 %byte", self._emit(f"bitcast <8 x i32> {self._shuffle('<8 x i32>', first, [0] * 8)} to {self.bytes}")

    def permuted(self) -> str:
        """Of eight numbers, those at eight places."""
        eight, found = "<8 x i32>", "poison"
        if self._lanes:
            return self._call("x86.avx2.permd", eight, eight, "%a", "%b")
        for lane in range(8):
            place = self._emit(f"extractelement {eight} %b, i32 {lane}")
            item = self._emit(f"extractelement {eight} %a, i32 {place}")
            found = self._emit(f"insertelement {eight} {found}, i32 {item}, i32 {lane}")
        return found

    def packed(self) -> str:
        """As 16 bits: four of one vector, then four of the other, and so on. They must fit, or be negative for 0."""
        if self._lanes:
            return self._by_registers("packusdw", "packusdw", (16, "i32"), (32, "i16"))
        a, b = (self._call("smax.v16i32", "<16 x i32>", "<16 x i32>", each, "zeroinitializer") for each in ("%a", "%b"))
        order = ", ".join(f"i32 {at // 8 * 4 + at % 4 + at % 8 // 4 * 16}" for at in range(32))
        both = self._emit(f"shufflevector <16 x i32> {a}, <16 x i32> {b}, <32 x i32> <{order}>")
        return self._emit(f"trunc <32 x i32> {both} to <32 x i16>")

    def pair_sums(self) -> str:
        """Multiplies 32 pairs of 16-bit numbers, and adds up each two neighbouring products."""
        if self._lanes:
            return self._by_registers("pmadd.wd", "pmaddw.d", (32, "i16"), (16, "i32"))
        a, b = (self._emit(f"sext <32 x i16> {each} to <32 x i32>") for each in ("%a", "%b"))
        products = self._emit(f"mul <32 x i32> {a}, {b}")
        even, odd = (self._shuffle("<32 x i32>", products, range(first, 32, 2)) for first in (0, 1))
        return self._emit(f"add <16 x i32> {even}, {odd}")

    def _by_registers(self, of_avx2: str, of_avx512: str, given: tuple[int, str], result: tuple[int, str]) -> str:
        """An instruction on two vectors of 64 bytes. Types are a count of items, and an item's type."""
        (whole, half), (all_made, half_made) = (
            (f"<{n} x {item}>", f"<{n // 2} x {item}>") for n, item in (given, result)
        )
        if self._lanes == 64:
            return self._call(self._x86(of_avx512), all_made, whole, "%a", "%b")
        spans = range(given[0] // 2), range(given[0] // 2, given[0])
        halves = ([self._shuffle(whole, each, span) for each in ("%a", "%b")] for span in spans)
        low, high = (self._call(self._x86(of_avx2), half_made, half, *each) for each in halves)
        order = ", ".join(f"i32 {place}" for place in range(result[0]))
        return self._emit(f"shufflevector {half_made} {low}, {half_made} {high}, <{result[0]} x i32> <{order}>")

    def _in_part(self, table: str, size: int) -> str:
        part, index = f"<{PART} x i8>", "%index"
        if size > 128 or not self._is_one_register:
            index = self._emit(f"and {self.bytes} %index, splat (i8 {PART - 1})")
        if self._is_one_register:
            table = self._shuffle(part, table, [*range(PART)] * (self._lanes // PART))
            return self._call(self._x86("pshuf.b"), self.bytes, self.bytes, table, index)
        # Item by item: LLVM knows the pattern, and makes it the processor's own shuffle.
        table, result = self._whole(table), self._emit(f"alloca {self.bytes}")
        for start in range(0, self._lanes, PART):
            indices, found = self._whole(self._shuffle(self.bytes, index, range(start, start + PART))), "poison"
            for lane in range(PART):
                item = self._emit(f"extractelement {part} {indices}, i32 {lane}")
                item = self._emit(f"extractelement {part} {table}, i8 {item}")
                found = self._emit(f"insertelement {part} {found}, i8 {item}, i32 {lane}")
            place = self._emit(f"getelementptr inbounds i8, ptr {result}, i64 {start}")
            self.lines.append(f"store {part} {self._whole(found)}, ptr {place}")
        return self._emit(f"load {self.bytes}, ptr {result}")

    def _whole(self, part: str) -> str:
        """Passes a vector through memory, or LLVM would trace each item to its origin and miss the shuffle pattern."""
        pointer = self._emit(f"alloca <{PART} x i8>")
        self.lines.append(f"store volatile <{PART} x i8> {part}, ptr {pointer}")
        return self._emit(f"load volatile <{PART} x i8>, ptr {pointer}")

    def _x86(self, instruction: str) -> str:
        _, family, width = _X86[self._lanes]
        return f"x86.{family}.{instruction}{width}"

    def _shuffle(self, type_: str, vector: str, places: Collection[int]) -> str:
        listed = ", ".join(f"i32 {place}" for place in places)
        return self._emit(f"shufflevector {type_} {vector}, {type_} poison, <{len(places)} x i32> <{listed}>")

    def _call(self, name: str, result: str, type_: str, *arguments: str) -> str:
        self._needed[f"declare {result} @llvm.{name}({', '.join([type_] * len(arguments))})"] = None
        return self._emit(f"call {result} @llvm.{name}({', '.join(f'{type_} {argument}' for argument in arguments)})")

    def _emit(self, instruction: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"
