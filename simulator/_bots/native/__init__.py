"""The bots' inner loops, in Numba. Only `layout.py` is imported by Python that plays."""
