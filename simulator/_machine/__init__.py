"""Machine code: loading and caching it, the Numba drivers, and the layouts that they share with the kernels."""
