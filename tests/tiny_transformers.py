"""Untrained checkpoints, small enough to build in a test."""

from string import ascii_lowercase, digits

import torch
from transformers import AlbertConfig, AutoModel, BertConfig

from tests.support import NOTES

SIZES = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 32}


def write_checkpoint(folder, kind):
    latin = [*ascii_lowercase, *digits]
    chinese = sorted(char for char in set("".join(NOTES) + "胸部及腹泻两") if not char.isascii())
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ct", "100m", *latin, *chinese]
    pieces += [f"##{char}" for char in latin]
    config = {"bert": BertConfig, "albert": AlbertConfig}[kind]
    torch.manual_seed(0)
    model = AutoModel.from_config(config(vocab_size=len(pieces), num_hidden_layers=2, **SIZES))
    model.save_pretrained(folder)
    # As with the Chinese checkpoints, even ALBERT's vocabulary is in BERT's format.
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    return folder
