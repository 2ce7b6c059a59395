"""Metrics, as pure functions of entities."""
