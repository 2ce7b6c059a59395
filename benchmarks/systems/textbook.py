"""The textbook model: a character embedding, torch's BiLSTM and pytorch-crf."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torchcrf import CRF

from medner_spacy.chain.scheme import TagScheme
from medner_spacy.schema.gold import Entity
from medner_spacy.scoring.matching import strict_scores
from medner_spacy.training.corpus import pieces
from medner_spacy.training.corpus_files import labels_in, read_texts
from medner_spacy.util.batching import padded_groups

from . import Tagger
from .paths import entities_on, path_of

WIDTH = 128
EPOCHS = 15
PIECE = 128
TRAINING_BATCH, TAGGING_BATCH = 2000, 16000


class BiLSTMCRF(nn.Module):
    def __init__(self, alphabet: str, labels: list[str]) -> None:
        super().__init__()
        self.rows = {char: row for row, char in enumerate(alphabet, start=1)}
        self.scheme = TagScheme(labels)
        self.embed = nn.Embedding(len(alphabet) + 1, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, bidirectional=True)
        self.dropout = nn.Dropout(0.4)
        self.linear = nn.Linear(2 * WIDTH, self.scheme.n_states)
        self.crf = CRF(self.scheme.n_states)

    def forward(self, texts: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        """Emissions and their mask, for texts that come longest first."""
        rows = [torch.tensor([self.rows.get(char, 0) for char in text]) for text in texts]
        lengths = torch.tensor([len(text) for text in texts])
        packed = pack_padded_sequence(self.dropout(self.embed(pad_sequence(rows))), lengths)
        hidden, _ = pad_packed_sequence(self.lstm(packed)[0])
        return self.linear(self.dropout(hidden)), torch.arange(len(hidden))[:, None] < lengths

    @torch.inference_mode()
    def entities(self, texts: list[str]) -> list[list[Entity]]:
        self.eval()
        found: list[list[Entity]] = [[] for _ in texts]
        for group in padded_groups(list(map(len, texts)), TAGGING_BATCH):
            paths = self.crf.decode(*self([texts[i] for i in group]))
            for i, path in zip(group, paths, strict=True):
                found[i] = entities_on(path, self.scheme)
        return found


def train(data: Path, folder: Path, seed: int) -> None:
    random.seed(seed)
    torch.manual_seed(seed)
    whole, dev = read_texts(data / "train.spacy"), read_texts(data / "dev.spacy")
    texts = [piece for text, gold in whole for piece in pieces(text, gold, PIECE)]
    shape = "".join(sorted({char for text, _ in texts for char in text})), sorted(labels_in(texts))
    model = BiLSTMCRF(*shape)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.004)
    groups = list(padded_groups([len(text) for text, _ in texts], TRAINING_BATCH))
    best = -1.0
    for _ in range(EPOCHS):
        model.train()
        for group in random.sample(groups, len(groups)):
            emissions, mask = model([texts[i][0] for i in group])
            tags = pad_sequence([torch.tensor(path_of(texts[i][1], model.scheme)) for i in group])
            optimizer.zero_grad()
            (-model.crf(emissions, tags, mask, reduction="mean")).backward()
            optimizer.step()
        found = model.entities([text for text, _ in dev])
        f1 = strict_scores(zip(found, (gold for _, gold in dev), strict=True))["ents_f"]
        if f1 > best:
            best = f1
            torch.save((shape, model.state_dict()), folder / "model.pt")


def load(folder: Path) -> Tagger:
    shape, weights = torch.load(folder / "model.pt")
    model = BiLSTMCRF(*shape)
    model.load_state_dict(weights)
    return lambda texts: model.entities(texts).copy
