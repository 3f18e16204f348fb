"""Runs the notebooks that are named, or else all, and stores their output. With --check, only runs them."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

HERE = Path(__file__).parent
os.environ["FAIRDICE_PROGRESS"] = "0"  # Its seconds would differ on every run.

named = [Path(own) for own in sys.argv[1:] if own != "--check"]
for path in named or sorted(HERE.glob("*.ipynb")):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, record_timing=False, resources={"metadata": {"path": HERE}}).execute()
    if "--check" not in sys.argv:
        nbformat.write(notebook, path)
    print(f"{path.name} ran")
