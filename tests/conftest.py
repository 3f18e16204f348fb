import gc
import os
import textwrap

import pytest
from designer import chromium, designer  # noqa: F401  # Fixtures.

gc.set_threshold(50_000, 20, 20)  # A worker keeps thousands of traced games, which each full collection searches.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The workers inherit it. Idle threads would spin beside theirs.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each of some hundred commands would compile our source anew.


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """One kernel cache for the whole test run, and never the user's. FAIRDICE_TEST_CACHE names one to keep."""
    base = tmp_path_factory.getbasetemp()
    fresh = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    os.environ["FAIRDICE_CACHE"] = os.environ.get("FAIRDICE_TEST_CACHE", str(fresh))


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return str(path)

    return write
