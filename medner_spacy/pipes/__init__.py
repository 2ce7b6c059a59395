"""The spaCy components, a folder for each."""
