"""Folding, tokenizers, and Docs as arrays."""
