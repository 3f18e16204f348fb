"""Studies, the check of their targets, and the PDF report."""
