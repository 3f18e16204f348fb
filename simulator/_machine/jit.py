"""What all our Numba code shares. It works on bare addresses, so the machine code needs nothing of Numba to run."""

import gc
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import int32, int64, types, uint32, uint64
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.extending import intrinsic

from simulator._machine.calls import Memory
from simulator._machine.layout import KEYS_HIGH, KEYS_LOW
from simulator._machine.structs import Struct
from simulator._model.chance import GAME_STEP, KEY_MULTIPLIERS

F = TypeVar("F", bound=Callable[..., object])
_BARE = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_STEP, _FIRST, _SECOND = uint64(GAME_STEP), uint64(KEY_MULTIPLIERS[0]), uint64(KEY_MULTIPLIERS[1])


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for debugging one's own kernels. These cannot run as Python."""
    was_disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, 0
    try:
        yield
    finally:
        numba.config.DISABLE_JIT = was_disabled


def _compiled(function: F, is_inlined: bool) -> F:
    """Numba would compile it anew for each constant that it is called with."""
    with _jit_enabled():
        dispatcher = numba.njit(forceinline=is_inlined, **_BARE)(function)
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template_for(tuple(map(types.unliteral, given)), named)
    return cast(F, dispatcher)


def helper(function: F) -> F:
    return _compiled(function, is_inlined=True)


def routine(function: F) -> F:
    """A helper that is too long to be copied into each caller."""
    return _compiled(function, is_inlined=False)


def pointer_to(item: Any) -> Any:
    @intrinsic
    def pointer(typing_context: Any, address: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return types.CPointer(item)(int64), build

    return pointer


words_at, halves_at = pointer_to(int64), pointer_to(int32)


@intrinsic
def call_at(typing_context: Any, function: Any, arguments: Any) -> Any:
    """Calls the machine code at an address with 64-bit arguments."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word = ir.IntType(64)
        target = builder.inttoptr(values[0], ir.FunctionType(word, [word] * len(arguments)).as_pointer())
        return builder.call(target, [builder.extract_value(values[1], at) for at in range(len(arguments))])

    return int64(int64, types.UniTuple(int64, len(arguments))), build


@intrinsic
def count_of_bits(typing_context: object, word: types.Type) -> Any:
    return int64(int64), lambda context, builder, signature, given: builder.ctpop(given[0])


@helper
def mix(value: Any) -> Any:
    value = (value ^ value >> uint64(30)) * _FIRST
    value = (value ^ value >> uint64(27)) * _SECOND
    return value ^ value >> uint64(31)


@helper
def game_key(seed: int, number: int) -> int:
    return mix(mix(uint64(seed)) + uint64(number + 1) * _STEP)


@helper
def set_key(work: Memory, lane: int, seed: int, number: int) -> None:
    key = game_key(seed, number)
    halves_at(work + 8 * KEYS_LOW)[lane] = int32(uint32(key))
    halves_at(work + 8 * KEYS_HIGH)[lane] = int32(uint32(key >> uint64(32)))


def print_as_llvm(drivers: Mapping[Any, Callable[[Any], int]]) -> None:
    """Prints their symbols by the name of their call, and each function's text. It leaves Numba unable to run anything.

    Numba would link, optimise and assemble each helper again for each caller, which takes longer than all else.
    """
    texts: list[str] = []
    gc.disable()
    JITCodeLibrary.add_ir_module = lambda library, module: texts.append(str(module))
    JITCodeLibrary.finalize = JITCodeLibrary.get_pointer_to_function = JITCPUCodegen.set_env = lambda *given: 0
    print(json.dumps([as_llvm(drivers)[0], texts]), flush=True)
    os._exit(0)


def as_llvm(drivers: Mapping[Any, Callable[[Any], int]]) -> tuple[dict[str, str], list[str]]:
    """Their symbols by the name of their call, and their LLVM texts."""
    symbols, texts = {}, []
    for call, driver in drivers.items():
        given = (
            int64 if issubclass(call, Struct) else types.CPointer(types.NamedUniTuple(int64, len(call._fields), call))
        )
        with _jit_enabled():
            compiled = numba.cfunc(int64(given), _nrt=False, error_model="numpy", boundscheck=False)(driver)
        symbols[call.__name__] = compiled.native_name
        texts.append(compiled.inspect_llvm())
    return symbols, texts
