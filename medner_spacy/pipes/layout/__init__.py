"""Sections, sentences, and the characters that a reader does not see."""
