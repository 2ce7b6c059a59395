"""Whether a mention is present, negated, uncertain, hypothetical, past or a relative's."""
