"""Whole pipelines: loading them, keeping them free of patient text, and packaging them."""
