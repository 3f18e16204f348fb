"""The designer's own sheet, with the cells that `tune` or the workbench has changed."""
