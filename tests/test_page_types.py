"""The page's TypeScript types are written from the Python ones."""

import runpy

from helpers import ROOT


def test_the_pages_types_are_up_to_date():
    writer = runpy.run_path(str(ROOT / "page" / "write_messages.py"))
    assert writer["FILE"].read_text(encoding="utf-8") == writer["text"](), "Run `python page/write_messages.py`."
