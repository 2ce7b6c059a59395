"""Linear-chain arithmetic on arrays. It knows nothing of entities, Thinc or spaCy."""
