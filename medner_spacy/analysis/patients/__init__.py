"""A row for each patient, from tagged output. docs/patients.md describes every cell."""
