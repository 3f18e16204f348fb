"""Compiles LLVM text to machine code.

Run as a program, it compiles one kernel: a line of JSON in, the machine code out.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import llvmlite.binding as llvm

from simulator._cache import Cache
from simulator._machine import shortcuts

KERNELS = Cache("kernels", bytes)
_GRACE_SECONDS = 3  # How long to go on after the caller has ended, since the next command can use the kernel.


class Processor(NamedTuple):
    name: str
    features: str


def target_for(processor: Processor, level: int = 2) -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        cpu=processor.name, features=processor.features, opt=level, reloc=relocation, codemodel="jitdefault", jit=True
    )


def optimised(module: llvm.ModuleRef, processor: Processor, loops: bool) -> bytes:
    target = target_for(processor)
    module.triple, module.data_layout = target.triple, str(target.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = loops
    options.loop_unrolling = options.loop_interleaving = options.slp_vectorization = False
    passes = llvm.create_pass_builder(target, options)
    passes.getModulePassManager().run(module, passes)
    return target.emit_object(module)


def _unoptimised(module: llvm.ModuleRef, processor: Processor) -> bytes:
    target = target_for(processor, level=0)
    module.triple, module.data_layout = target.triple, str(target.target_data)
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_aggressive_dce_pass()
    passes.run(module, llvm.create_pass_builder(target, llvm.create_pipeline_tuning_options(speed_level=1)))
    return target.emit_object(module)


def kernel_code(text: str, is_unoptimised: bool, processor: Processor) -> bytes:
    module = llvm.parse_assembly(text)
    wanted = [function for function in module.functions if function.name.startswith(shortcuts.PREFIX)]
    lanes = {function.name: next(iter(function.global_value_type.elements)).element_count for function in wanted}
    module.link_in(llvm.parse_assembly(shortcuts.definitions(lanes, processor.features.split(","))))
    for name in lanes:
        module.get_function(name).linkage = "internal"
    return _unoptimised(module, processor) if is_unoptimised else optimised(module, processor, loops=False)


def _end_after_the_caller() -> None:
    """The caller holds standard input open for as long as it lives."""
    os.read(sys.stdin.fileno(), 1)
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


def _serve() -> None:
    text, is_unoptimised, processor, key = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_after_the_caller, daemon=True).start()
    machine_code = kernel_code(text, is_unoptimised, Processor(*processor))
    KERNELS.put(key, machine_code)
    with suppress(OSError):
        sys.stdout.buffer.write(machine_code)
        sys.stdout.buffer.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
