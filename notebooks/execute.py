"""Runs every notebook and stores its output. With --check, only runs them."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

HERE = Path(__file__).parent

for path in sorted(HERE.glob("*.ipynb")):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, record_timing=False, resources={"metadata": {"path": HERE}}).execute()
    if "--check" not in sys.argv:
        for cell in notebook.cells:
            if cell.cell_type == "code":  # Standard error holds only the progress bar.
                cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        nbformat.write(notebook, path)
    print(f"{path.name} ran")
