"""Runs every notebook and stores its output. With --check, only runs them."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

HERE = Path(__file__).parent
os.environ["FAIRDICE_PROGRESS"] = "0"  # Its seconds would differ on every run.

for path in sorted(HERE.glob("*.ipynb")):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, record_timing=False, resources={"metadata": {"path": HERE}}).execute()
    if "--check" not in sys.argv:
        nbformat.write(notebook, path)
    print(f"{path.name} ran")
