"""The steps that make the starter and the ready-trained model: `spacy project run release`."""
