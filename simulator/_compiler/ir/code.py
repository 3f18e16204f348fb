"""Code for some lanes only, and what a fault does there."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Aborted, Builder
from simulator._compiler.ir.instructions import I1, I8, I64, VOID, Constant, Lines, Operand, Store, Type, Zero
from simulator._compiler.ir.number import BOOL, INT, Num, Truth, Whole, convert, is_varying
from simulator._compiler.ir.regions import NO_ADVICE, Advice


class Code(Builder):
    """What is written takes effect in the lanes of `mask`: True, False where nothing is reached, or a varying Num."""

    def __init__(self, lanes: int, advice: Advice = NO_ADVICE) -> None:
        super().__init__(lanes)
        self.advice = advice
        self.mask: Truth = True
        self.fuel = self.alloca(I64)
        self._trouble = self._zeroed(I1)
        self._overflows: dict[Type, Operand] = {}
        self._one: Operand | None = None

    def _zeroed(self, scalar: Type) -> Operand:
        cell = self.alloca(self.type(scalar))
        self.entry.append(Store(VOID, (Zero(self.type(scalar)), cell)))
        return cell

    @contextmanager
    def at(self, spot: Lines, mask: Truth = True) -> Iterator[None]:
        saved = self.lines, self.mask, self.reachable
        self.lines, self.mask, self.reachable = spot, mask, True
        try:
            yield
        finally:
            self.lines, self.mask, self.reachable = saved

    @contextmanager
    def when(self, condition: Truth) -> Iterator[None]:
        """What is written inside takes effect only where the condition holds. No value may be carried out of it."""
        mask, skip = self.mask, self.label()
        if is_varying(condition):
            self.mask = ar.all_of(mask, condition)
        elif condition is not True:
            self.jump_if(self.shared(condition), skip, wanted=False)
        with suppress(Aborted):
            yield
        self.place(skip)
        self.mask = mask

    @contextmanager
    def in_lanes(self, lanes: Truth) -> Iterator[None]:
        mask, self.mask = self.mask, lanes
        try:
            yield
        finally:
            self.mask = mask

    def shared(self, condition: Truth) -> Operand:
        """As the operand of a jump: whether it holds in any lane."""
        return self.any_lane(condition.ref) if is_varying(condition) else convert(self, condition, I1, False)

    def anywhere(self, condition: Truth) -> Truth:
        return Num(self, self.shared(condition), BOOL) if is_varying(condition) else condition

    @contextmanager
    def rarely(self, condition: Truth) -> Iterator[None]:
        """Like `when`, but lanes skip the code unless it holds in one of them."""
        with self.when(self.anywhere(ar.all_of(self.mask, condition))), self.when(condition):
            yield

    def count(self, lanes: Truth) -> Num:
        bits = self.lane_bits(convert(self, lanes, I1, True))
        return Num(self, self.intrinsic("ctpop", I64, bits), INT, 0, self.lanes)

    def greatest(self, count: Whole) -> Whole:
        """Of a number that is never negative, in the active lanes."""
        if not (is_varying(count) and is_varying(active := ar.select(self.mask, count, 0))):
            return count
        found = self.intrinsic("vector.reduce.umax", active.scalar, active.ref)
        return ar.smaller(Num(self, self.cast("zext", found, I64), INT, 0, 2**32), count.high)

    def least(self, count: Whole) -> Whole:
        """Likewise."""
        if not (is_varying(count) and is_varying(active := ar.select(self.mask, count, count.high))):
            return count
        found = self.intrinsic("vector.reduce.umin", active.scalar, active.ref)
        return ar.smaller(Num(self, self.cast("zext", found, I64), INT, 0, 2**32), count.high)

    def addend(self, constant: int) -> Whole:
        """For a state's number that is added to in the active lanes."""
        if not (is_varying(self.mask) and constant == 1):
            return constant
        with self.at(self.entry):
            self._one = self._one or self.shortcut("addend", Constant(self.type(I8), 1))
        return Num(self, self._one, INT, 1, 1, varying=True)

    def check(self, bad: Truth, reason: str, is_limit: bool = False) -> None:
        """Faults where `bad` holds. In lanes it only notes trouble: the game is then played again on its own."""
        if bad is False:
            return
        if self.lanes == 1:
            self.leave_if(bad.ref if isinstance(bad, Num) else None, reason, is_limit)
        else:
            self.update(self._trouble, "or", convert(self, ar.all_of(self.mask, bad), I1, True))
        if bad is True:
            raise Aborted

    def check_top_bit(self, scalar: Type, vector: Operand) -> None:
        """Notes trouble in the lanes where it is set, which takes one OR."""
        if scalar not in self._overflows:
            self._overflows[scalar] = self._zeroed(scalar)
        self.update(self._overflows[scalar], "or", vector)

    def trouble(self) -> Truth:
        if self.lanes == 1:
            return False
        found = [self.load(self.type(I1), self._trouble)]
        for scalar, cell in self._overflows.items():
            held = self.load(self.type(scalar), cell)
            found.append(self.compare("slt", held, Zero(held.type)))
        return ar.any_of(*(Num(self, ref, BOOL, varying=True) for ref in found))
