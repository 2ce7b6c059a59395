"""One reader for each kind of file. They give rows of cells, records or text."""
