"""Compiles Python: its values, control flow, syntax and library. It knows nothing about games."""
