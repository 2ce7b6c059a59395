"""Thinc layers. pyproject.toml registers the architectures, so each loads only when used."""
