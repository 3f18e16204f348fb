"""Headings, paragraphs, tables and pictures as a PDF."""
