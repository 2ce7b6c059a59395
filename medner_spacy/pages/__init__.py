"""The frame, theme and parts that every page is made of."""
