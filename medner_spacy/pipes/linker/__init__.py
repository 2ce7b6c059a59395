"""`medner_linker`: the standard name and code of each entity."""
