"""From files of notes to tables of findings."""
