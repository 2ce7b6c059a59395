"""Finding, decoding, reading and writing files. It knows tables and notes, and no model."""
