"""What is in tagged output."""
