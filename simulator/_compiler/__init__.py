"""Lowers a game's Python source to LLVM code that plays one game in each lane. docs/architecture.md explains how.

From the bottom up: code (instructions, masks, faults), arithmetic, values and shapes, memory, flow (branches and
loops), then the tracer with its expressions, statements and calls, and on top program, which builds a whole kernel.
"""
