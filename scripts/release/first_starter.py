"""What the encoders start from before any training: character vectors, and terms as hashes."""

from collections import Counter

import numpy as np
from spacy.vocab import Vocab
from transformers import AutoModel, AutoTokenizer

from medner_spacy.layers.characters import character_row, n_character_rows, token_numbers
from medner_spacy.layers.lexicon import WIDTH, Lexicon
from medner_spacy.layers.lexicon_bilstm import CHARACTER_WIDTH
from medner_spacy.layers.starter import Starter
from medner_spacy.layers.terms import keys_of
from medner_spacy.schema.vocabulary import names_by_label
from medner_spacy.text.folding import fold
from medner_spacy.text.tokenizers import CharTokenizer

from .sources import open_texts, reference_lists

BERT = "google-bert/bert-base-chinese"
SPREAD = 0.3
# A character that is this common in medical text weighs fully in the choice of components.
COMMON = 50


def first_starter(folder: str) -> Starter:
    texts = [text for texts in open_texts(folder).values() for text in texts]
    lexicon = lexicon_of(names_by_label() | reference_lists(folder))
    return Starter(character_vectors(texts), lexicon, np.empty((0, WIDTH)), {})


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
