"""Chinese medical entity recognition for spaCy."""
