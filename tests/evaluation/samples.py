"""Gold Docs and pipelines whose predictions are known in advance."""

import numpy as np
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from medner_spacy.evaluation.predictions import TaggedText
from medner_spacy.schema.findings import CONFIDENCE
from medner_spacy.schema.gold import SPANS_KEY, Entity, Gold, declare_marked_labels, longest_first

TRAINING = {
    "seconds": 30.0,
    "history": [
        {"step": s, "epoch": s // 10, "seconds": s, "train_loss": t, "dev_loss": d, "dev_f": f}
        for s, t, d, f in [(0, 3.0, 3.0, 0.0), (10, 0.5, 0.5, 0.5), (30, 0.125, 0.25, 0.75)]
    ],
}


def entities(*triples):
    return [Entity(*triple) for triple in triples]


def gold_doc(text, *triples, unknown=None, marked=None):
    doc = Doc(Vocab(), words=list(text), spaces=[False] * len(text))
    flat, _ = longest_first(entities(*triples))
    missing = [doc[unknown[0] : unknown[1]]] if unknown else []
    doc.set_ents([Span(doc, *entity) for entity in flat], missing=missing)
    doc.spans[SPANS_KEY] = [Span(doc, *triple) for triple in triples]
    if marked:
        declare_marked_labels(doc, marked)
    return doc


def tagged(doc, *triples):
    predicted = sorted(entities(*triples))
    return TaggedText(1, doc.text, Gold.of(doc), predicted, longest_first(predicted)[0], {})


def save_docs(path, *docs):
    DocBin(docs=docs).to_disk(path)
    return path


def save_ruler(path, terms, *, factory="entity_ruler", lang="zh", config=None, training=None):
    nlp = spacy.blank(lang)
    ruler = nlp.add_pipe(factory, config=config or {})
    ruler.add_patterns([{"pattern": term, "label": label} for term, label in terms.items()])
    if training:
        nlp.meta["training"] = training
    nlp.to_disk(path)
    return path


class StandInCrf:
    """Has what evaluation reads from `ner_crf`, and gives a ruler's entities fixed confidences."""

    threshold = 0.0

    def __init__(self, confidences):
        self.confidences = confidences

    def __call__(self, doc):
        for span in doc.ents:
            entity = Entity(span.start_char, span.end_char, span.label_)
            CONFIDENCE.write(doc, *([part] for part in entity), [self.confidences[span.text]])
        return doc

    def transition_scores(self):
        scores = np.array([[0.5, 1.0, -np.inf], [-np.inf, -np.inf, 2.0], [0.0, -1.5, -np.inf]])
        return ["O", "B-A<B", "L-症状"], scores


def with_stand_in_crf(path, confidences):
    nlp = spacy.load(path)
    nlp._components.append(("ner_crf", StandInCrf(confidences)))
    nlp._pipe_meta["ner_crf"] = spacy.language.FactoryMeta("ner_crf")
    return nlp
