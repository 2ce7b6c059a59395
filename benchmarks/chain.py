"""The CRF's kernels beside pytorch-crf, on one thread: python -m benchmarks.chain"""

from collections.abc import Iterator

import numpy as np
import torch
from torchcrf import CRF

from medner_spacy.chain.lattice import Lattice
from medner_spacy.chain.scheme import TagScheme

from .timing import best_seconds, print_table

SEQUENCES = 32


def rows(n_labels: int, lengths: np.ndarray, shape: str) -> Iterator[list[object]]:
    scheme, rng = TagScheme([f"L{i}" for i in range(n_labels)]), np.random.default_rng(0)
    n_tags, n_positions = len(scheme.tags), int(lengths.sum())
    scores = rng.normal(0, 3, (n_positions, n_tags)).astype(np.float32)
    transitions = rng.normal(0, 1, (n_tags + 1, n_tags + 1)).astype(np.float32)

    def lattice() -> Lattice:
        emissions, moves = scheme.state_scores(scores, transitions)
        return Lattice(emissions, lengths, moves, np.ones(scores.shape, bool))

    gold = lattice().best_paths()
    peer = CRF(n_tags)
    mask = torch.arange(int(lengths.max()))[:, None] < torch.from_numpy(lengths)
    padded, tags = torch.zeros(*mask.shape, n_tags), torch.zeros(mask.shape, dtype=torch.long)
    padded.transpose(0, 1)[mask.T] = torch.from_numpy(scores)
    tags.T[mask.T] = torch.from_numpy(gold).long()
    padded.requires_grad_()

    def peer_viterbi() -> object:
        with torch.no_grad():
            return peer.decode(padded, mask)

    contests = {
        "loss and gradient": best_seconds(
            lambda: lattice().loss(np.eye(n_tags, dtype=bool)[gold]),
            lambda: peer(padded, tags, mask).backward(),
        ),
        "Viterbi": best_seconds(lambda: lattice().best_paths(), peer_viterbi),
    }
    for task, (ours, theirs) in contests.items():
        micros = [f"{1e6 * seconds / n_positions:.2f}" for seconds in (ours, theirs)]
        yield [task, n_tags, shape, *micros, f"{theirs / ours:.0f}×"]


def main() -> None:
    torch.set_num_threads(1)
    # Equal lengths are pytorch-crf's best case, since it has no padding to work through.
    batches = {
        "100": np.full(SEQUENCES, 100),
        "20 to 180": np.random.default_rng(0).integers(20, 181, SEQUENCES),
    }
    results = [
        row
        for n_labels in (5, 15)
        for shape, lengths in batches.items()
        for row in rows(n_labels, lengths, shape)
    ]
    header = ["task", "tags", "lengths", "ours, µs a position", "pytorch-crf", "ratio"]
    print_table(header, sorted(results, key=lambda row: str(row[0]).lower()))


if __name__ == "__main__":
    main()
