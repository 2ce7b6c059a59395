"""User dictionaries: reading them from files, and finding their terms in text."""
