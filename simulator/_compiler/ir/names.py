"""Names for the places in a trace. They are the same in every process, so a stored program can advise a new trace.

Only speed depends on them: two places with one name would get the same width, and the same advice.
"""

import ast
import hashlib
from collections.abc import Hashable
from functools import lru_cache


@lru_cache(maxsize=1 << 16)
def name_of(key: Hashable) -> str:
    if isinstance(key, tuple):
        return hashlib.sha256(" ".join(map(name_of, key)).encode(errors="surrogatepass")).hexdigest()[:16]
    if isinstance(key, ast.comprehension):
        return f"for {name_of(key.target)}"
    if isinstance(key, ast.AST):
        ends = (getattr(key, end, 0) for end in ("lineno", "col_offset", "end_lineno", "end_col_offset"))
        return f"{type(key).__name__} {list(ends)}"
    if isinstance(key, int):
        return str(int(key))
    return key if isinstance(key, str) else getattr(key, "__name__", type(key).__name__)
