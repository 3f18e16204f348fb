"""Turns LLVM text into machine code for this processor, and keeps that in the user's cache folder.

A kernel's key is a hash of its text, so no edit to a game, a strategy or a helper can leave it stale.
"""

import atexit
import ctypes
import hashlib
import importlib.metadata
import json
import os
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, get_args

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from simulator._errors import FairdiceError
from simulator._machine import calls, codegen, shortcuts
from simulator._machine.codegen import KERNELS
from simulator._machine.structs import Struct, address_of

_LOCK = threading.RLock()
atexit.register(_LOCK.acquire)  # No background thread may be inside LLVM while the process shuts it down.
_LOADED: dict[str, llvm.ExecutionEngine] = {}
_AT_HAND: ContextVar[subprocess.Popen[bytes]] = ContextVar("compiler")
_DRIVER = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
_C_FUNCTIONS = {"memset": ctypes.memset, "memcpy": ctypes.memmove, "memmove": ctypes.memmove}  # LLVM may call them.


class Entries(NamedTuple):
    """The addresses of a kernel's two functions."""

    advance: int
    collect: int


@cache
def processor() -> codegen.Processor:
    """This machine's processor. Numba's variables override it, to try the code of an older one."""
    name = os.environ.get("NUMBA_CPU_NAME")
    try:
        features = "" if name else llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # Not every system reports them.
        features = ""
    return codegen.Processor(name or llvm.get_host_cpu_name(), os.environ.get("NUMBA_CPU_FEATURES", features))


def native_lanes() -> int:
    """One lane for each byte of a vector register."""
    features = processor().features.split(",")
    return 64 if "+avx512bw" in features else 32 if "+avx2" in features else 16


def _key_for(source: str) -> str:
    """The cache key of what this LLVM makes of the source for this processor."""
    parts = [source, _source_hash(), llvmlite.__version__, llvm.get_process_triple(), *processor()]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def _cached(key: str, build: Callable[[], bytes]) -> bytes:
    content = KERNELS.get(key)
    if content is None:
        KERNELS.put(key, content := build())
    return content


def _load(key: str, build: Callable[[], bytes]) -> llvm.ExecutionEngine:
    with _LOCK:
        if key not in _LOADED:
            machine_code = _cached(key, build)
            for name, function in _C_FUNCTIONS.items():
                llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), codegen.target_for(processor()))
            engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
            engine.finalize_object()
            _LOADED[key] = engine
        return _LOADED[key]


@lru_cache(maxsize=256)
def _kernel_key(text: str, is_unoptimised: bool) -> str:
    return _key_for(f"{text}{is_unoptimised}")


def has_kernel(text: str, is_unoptimised: bool) -> bool:
    """Whether the kernel is loaded or cached, and so needs no compiling."""
    key = _kernel_key(text, is_unoptimised)
    return key in _LOADED or KERNELS.has(key)


def _environment() -> dict[str, str]:
    """The environment for a child process that must import the same libraries."""
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}


def _compiler() -> subprocess.Popen[bytes]:
    pipe, command = subprocess.PIPE, [sys.executable, "-P", "-m", codegen.__name__]
    return subprocess.Popen(
        command, bufsize=0, env=_environment(), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL,
        start_new_session=True,
    )  # fmt: skip


@contextmanager
def compiler_at_hand() -> Iterator[None]:
    """Starts the process for a `compile_apart` in this block, so that it loads LLVM while the kernel is traced."""
    with _compiler() as process:
        token = _AT_HAND.set(process)
        try:
            yield
        finally:
            _AT_HAND.reset(token)
            process.kill()


def compile_apart(text: str, is_unoptimised: bool, most_seconds: float) -> None:
    """Compiles in a child process, since LLVM cannot be interrupted: we need not wait for it, and survive its crash.

    Raises TimeoutError if it takes too long, and ChildProcessError if it fails.
    """
    if has_kernel(text, is_unoptimised):
        return
    key, started = _kernel_key(text, is_unoptimised), time.monotonic()
    request = [text, is_unoptimised, processor(), key]
    with _AT_HAND.get(None) or _compiler() as process:
        assert process.stdin and process.stdout
        timer = threading.Timer(most_seconds, process.kill)
        timer.daemon = True
        timer.start()
        with suppress(OSError):  # It has ended already, and its status says why.
            process.stdin.write(json.dumps(request).encode() + b"\n")
        machine_code = process.stdout.read()
        process.wait()
        timer.cancel()
    if process.returncode:
        is_late = time.monotonic() - started >= most_seconds
        raise TimeoutError if is_late else ChildProcessError(f"LLVM ended with status {process.returncode}")
    _load(key, lambda: machine_code)


@cache
def kernel(text: str, is_unoptimised: bool) -> Entries:
    engine = _load(_kernel_key(text, is_unoptimised), lambda: codegen.kernel_code(text, is_unoptimised, processor()))
    return Entries(engine.get_function_address("advance"), engine.get_function_address("collect"))


def hash_of(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@cache
def _source_hash() -> str:
    """A hash of our own files that shape machine code, so that an edit to them counts at once."""
    here = Path(__file__).parent
    shared = [here.parent / "_model" / name for name in ("chance.py", "game.py", "order.py", "schema.py")]
    return hash_of([*sorted(here.glob("*.py")), *shared])


def _linked(symbols: Mapping[str, str], texts: Iterable[str]) -> bytes:
    whole, names = llvm.parse_assembly(""), {symbol: f"fairdice_{name}" for name, symbol in symbols.items()}
    for text in texts:
        whole.link_in(llvm.parse_assembly(text))
    whole.link_in(llvm.parse_assembly("define void @numba_gil_ensure(ptr) { unreachable }"))  # No driver raises.
    whole.link_in(llvm.parse_assembly(shortcuts.for_bots(processor().features.split(","))))
    for part in [*whole.functions, *whole.global_variables]:
        if part.name in names:
            part.name = names[part.name]
        elif not part.is_declaration:
            part.linkage = "internal"  # So that Numba's error paths are dropped, and the code runs without Numba.
    return codegen.optimised(whole, processor(), loops=True)


def _build_drivers() -> bytes:
    from simulator._machine import drivers, jit

    return _linked(*jit.as_llvm(drivers.DRIVERS))


class Library:
    """Numba drivers that are compiled separately, so that only commands that use them wait. Each takes a struct.

    Run as a program, the module prints their LLVM text. An edit to one of the sources counts at once.
    """

    def __init__(self, module: str, sources: Sequence[Path]) -> None:
        self._module, self._sources = module, sources
        self._functions: dict[type[Struct], Callable[[int], int]] = {}
        self._child: subprocess.Popen[bytes] | None = None

    @cached_property
    def _version(self) -> str:
        return importlib.metadata.version("numba") + _source_hash() + hash_of(self._sources)

    def start_compiling(self) -> None:
        """Unless that has been done, so that other work can go on meanwhile."""
        key = _key_for(self._version)
        if not (key in _LOADED or KERNELS.has(key) or KERNELS.has(self._version)):
            self._child = self._child or self._started()

    def _started(self) -> subprocess.Popen[bytes]:
        settings = {name: value for name, value in _environment().items() if not name.startswith("NUMBA_")}
        command, pipe = [sys.executable, "-P", "-m", self._module], subprocess.PIPE
        return subprocess.Popen(command, env=settings, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe)

    def _text(self) -> bytes:
        child, self._child = self._child or self._started(), None
        text, complaints = child.communicate()
        if child.returncode:
            cause = complaints.decode(errors="replace").strip()[-300:]
            raise FairdiceError(f"The learner could not be compiled: {cause} Install fairdice anew.")
        return zlib.compress(text, 1)

    def _build(self) -> bytes:
        """The text is the same for every processor, so it is cached too."""
        return _linked(*json.loads(zlib.decompress(_cached(self._version, self._text))))

    def address(self, call: type[Struct]) -> int:
        with _LOCK:
            return _load(_key_for(self._version), self._build).get_function_address(f"fairdice_{call.__name__}")

    def run(self, call: Struct) -> int:
        """Without the GIL."""
        if type(call) not in self._functions:
            self._functions[type(call)] = _DRIVER(self.address(type(call)))
        return self._functions[type(call)](address_of(call.memory))


@cache
def driver(call: type) -> Callable[..., int]:
    engine = _load(_key_for(importlib.metadata.version("numba")), _build_drivers)
    return _DRIVER(engine.get_function_address(f"fairdice_{call.__name__}"))


def load_drivers() -> None:
    """Loads them before any game, since a later first use would wait for LLVM's lock during a build."""
    for call in get_args(calls.Call):
        driver(call)


def drive(call: calls.Call) -> int:
    """Runs one of the Numba drivers, without the GIL."""
    kind: type = type(call)
    words = (address_of(field) if isinstance(field, np.ndarray) else field for field in call)
    return driver(kind)((ctypes.c_int64 * len(call))(*words))
