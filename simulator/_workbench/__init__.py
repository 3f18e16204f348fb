"""`fairdice open`: a page in the browser. The server keeps the edits; its workers run the games."""
