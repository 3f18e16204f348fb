"""From figures to numbers, sentences, tables, plots, PDFs and saved files. It knows no command."""
