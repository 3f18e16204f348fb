"""The games that ship with fairdice. They are written, and found, as anyone's are."""
