"""Scores of a loaded pipeline against gold annotation, and the pages that show them."""
