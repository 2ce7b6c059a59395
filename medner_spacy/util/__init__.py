"""Errors, threads, compiling and batching."""
