"""Python: its values, control flow, syntax and library. Knows no games."""
