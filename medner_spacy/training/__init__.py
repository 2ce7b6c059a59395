"""What the configs and `medner train` add to spaCy's training loop."""
