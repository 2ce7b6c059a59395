"""The `ner_crf` component: from Docs to arrays and back."""
