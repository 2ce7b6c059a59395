"""Annotated corpora. They flow one way: files, records, placed texts, Docs."""
