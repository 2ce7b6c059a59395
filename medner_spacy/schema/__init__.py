"""What the parts exchange: entities, gold, notes, label roles, and the fields of a finding."""
