"""From a mention to a standard name: what the linker and `medner code` share."""
