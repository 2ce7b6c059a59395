"""Small pipelines and examples that several test files use."""

from pathlib import Path

import numpy as np
import spacy
from spacy.training import Example
from thinc.api import Adam, Model, fix_random_seed

from medner_spacy.schema.gold import Entity, Gold, longest_first

READY_FOLDER = Path(__file__).parents[1] / "packages/zh_medner_crf/zh_medner_crf"
CHAR_TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "medner.CharTokenizer.v1"}}}
TINY_TOK2VEC = {
    "@architectures": "spacy.Tok2Vec.v2",
    "embed": {
        "@architectures": "medner.CharEmbed.v1",
        "width": 12,
        "bigram_width": 4,
        "bigram_rows": 512,
    },
    "encode": {"@architectures": "medner.BiLSTMEncoder.v1", "hidden": 16},
}
# Entities are written [mention|LABEL].
NOTES = [
    "[头痛|SYM]伴[恶心|SYM]三天",
    "予[半夏泻心汤|DRUG]后[失眠|SYM]减轻",
    "[咳嗽|SYM]，[发热|SYM]三天",
    "[心悸|SYM][失眠|SYM]",
    "今日查房。今日查房。[头痛|SYM]",
    "之之之之[半夏泻心汤|DRUG]之之之之",
    "之" * 120 + "[半夏泻心汤|DRUG]" + "之" * 30,
    "今日查房。" * 30 + "[头痛|SYM]",
    "   [乏力|SYM]    [纳差|SYM]",
    "体温38℃，[Ⅱ度烧伤|SYM]，查[ＣＴ|TEST]",
    "[痛|SYM]",
]


def parse(marked_up):
    text, entities = "", []
    for part in marked_up.replace("[", "]").split("]"):
        mention, _, label = part.partition("|")
        if label:
            entities.append(Entity(len(text), len(text) + len(mention), label))
        text += mention
    return text, entities


def gold_doc(vocab, text, entities, *, unknown=(), marked=None):
    flags = np.isin(np.arange(len(text)), list(unknown))
    entities = sorted(Entity(*entity) for entity in entities)
    marked = None if marked is None else frozenset(marked)
    return Gold(entities, longest_first(entities)[0], flags, marked).to_doc(text, vocab)


def example(nlp, marked_up, **options):
    text, entities = parse(marked_up)
    return Example(nlp.make_doc(text), gold_doc(nlp.vocab, text, entities, **options))


def blank():
    return spacy.blank("zh", config=CHAR_TOKENIZER)


def tiny_pipeline(tok2vec=TINY_TOK2VEC, nlp=None, **settings):
    fix_random_seed(0)
    nlp = nlp or blank()
    model = {"@architectures": "medner.CRFTagger.v1", "tok2vec": tok2vec}
    nlp.add_pipe("ner_crf", config={"model": model, **settings})
    return nlp


def overfit(nlp, examples=None, steps=90):
    examples = examples or [example(nlp, note) for note in NOTES]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.02, use_averages=False)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def scripted(labels, emit, **settings):
    """A pipeline with no transition scores, and emissions of emit(doc, tags): (tokens, tags)."""
    nlp = tiny_pipeline(**settings)
    pipe = nlp.get_pipe("ner_crf")
    pipe.initialize(lambda: [example(nlp, "甲")], labels=labels)

    def forward(model, docs, is_train):
        scores = [emit(doc, pipe.scheme.tags) for doc in docs]
        return np.concatenate(scores).astype(np.float32), lambda gradient: []

    pipe.model.layers[:-1] = [Model("scripted", forward)]
    return nlp


def all_zero(doc, tags):
    return np.zeros((len(doc), len(tags)))


def found(doc):
    return [(span.start_char, span.end_char, span.label_) for span in doc.ents]


def mentions(doc):
    return [(span.text, span.label_) for span in doc.ents]
