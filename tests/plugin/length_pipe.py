"""All that a pipe needs in order to add a field. Spark's workers find it by its entry point."""

from spacy.language import Language

from medner_spacy.schema.attributes import Field, SpanAttributes

SpanAttributes(length=Field("length", int, "How many characters the mention has."))


@Language.component("test_length", assigns=["span._.length"])
def add_lengths(doc):
    for span in doc.ents:
        span._.length = len(span.text)
    return doc
