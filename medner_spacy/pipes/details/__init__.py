"""`medner_details`: values, doses, dates and sites, by rules on the layout and the entities."""
