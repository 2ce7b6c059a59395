"""How a note is laid out. Offsets here count the characters of the visible text."""
