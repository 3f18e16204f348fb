"""Spreadsheets as people save them: reading them, following their formulas, and changing some of their cells."""
