"""Build assets/starter.npz, which the default encoder starts from: python -m scripts.make_starter

The character vectors come from BERT's. The encoder then learns the sample corpus's labels, from
that corpus and from open raw text that a first model has tagged.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import spacy
from spacy.vocab import Vocab
from transformers import AutoModel, AutoTokenizer

from medner_spacy.factories import crf_pipes
from medner_spacy.folding import fold
from medner_spacy.layers.characters import character_row, n_character_rows, token_numbers
from medner_spacy.layers.lexicon import Lexicon
from medner_spacy.layers.lexicon_bilstm import CHARACTER_WIDTH, LEXICON_WIDTH, starter_of
from medner_spacy.layers.starter import Starter
from medner_spacy.layers.terms import keys_of
from medner_spacy.tokenizer import CharTokenizer
from medner_spacy.training.corpus_files import sample_texts, write_texts
from medner_spacy.training.distillation import distil
from medner_spacy.training.run import train_model

from .open_data import ROOT, own_terms, raw_texts, thuocl_terms

BERT = "google-bert/bert-base-chinese"
SPREAD = 0.3
# A character that is this common in medical text weighs fully in the choice of components.
COMMON = 50
ENCODER = "components.ner_crf.model.tok2vec"
PRETRAINING = {
    # A list of these labels' mentions would be of no use under other labels.
    f"{ENCODER}.learn_terms": False,
    "initialize.after_init.epochs": 2,
    "training.dropout": 0.25,
}


def character_vectors(texts: list[str]) -> np.ndarray:
    """The main components of BERT's embeddings. A character that BERT lacks starts at zero."""
    embeddings = AutoModel.from_pretrained(BERT).get_input_embeddings().weight.detach().numpy()
    vocabulary = AutoTokenizer.from_pretrained(BERT).get_vocab()
    chars = sorted(piece for piece in vocabulary if len(piece) == 1 and fold(piece) == piece)
    vectors = embeddings[[vocabulary[char] for char in chars]]
    vectors -= vectors.mean(axis=0)
    counts = Counter(fold("".join(texts)))
    weights = np.sqrt([min(counts[char], COMMON) + 1 for char in chars])
    reduced = vectors @ np.linalg.svd(vectors * weights[:, None], False)[2][:CHARACTER_WIDTH].T
    table = np.zeros((n_character_rows(), CHARACTER_WIDTH), np.float32)
    # Where rare characters share a row, the commonest has it.
    for index in np.argsort(weights, kind="stable"):
        table[character_row(chars[index])] = reduced[index]
    return table * np.float32(SPREAD / reduced.std())


def lexicon_of(lists: dict[str, list[str]]) -> Lexicon:
    entries = set()
    for kind, terms in enumerate(lists.values()):
        tokens = token_numbers([CharTokenizer(Vocab())("".join(terms))]).term_keys
        bounds = np.cumsum([0, *map(len, terms)])
        entries |= {(key, kind) for key in keys_of(tokens, bounds[:-1], bounds[1:]).tolist() if key}
    keys, kinds = np.array(sorted(entries)).T
    return Lexicon(keys.astype(np.uint32), kinds.astype(np.uint16), [f"list:{n}" for n in lists])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folder", default="", help="a folder with the sources")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "assets" / "starter.npz")
    args = parser.parse_args()
    raw = raw_texts(args.folder)
    lexicon = lexicon_of({**own_terms(), "THUOCL": thuocl_terms(args.folder)})
    vectors = character_vectors(raw + [text for text, _ in sample_texts("train")])
    with tempfile.TemporaryDirectory() as name:
        first, train, dev = (Path(name, file) for file in ("first.npz", "train.spacy", "dev.spacy"))
        Starter(vectors, lexicon, np.empty((0, LEXICON_WIDTH)), {}).write(first)
        write_texts(sample_texts("train"), train)
        write_texts(sample_texts("dev"), dev)
        start = {f"{ENCODER}.starter": str(first)}
        teacher = train_model(train, dev, Path(name, "teacher"), overrides=start)
        student = distil(
            train, dev, raw, Path(name), teachers=[str(teacher)], overrides=start | PRETRAINING
        )
        (pipe,) = crf_pipes(spacy.load(student))
        starter_of(pipe.model.get_ref("tok2vec")).write(args.output)


if __name__ == "__main__":
    main()
