"""From figures to sentences, tables, plots, the PDF and saved files. The one place that knows how things are called."""
