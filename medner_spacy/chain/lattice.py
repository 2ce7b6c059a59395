"""A ragged batch of linear chains, and the questions that can be asked of it."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..util.batching import bounds_of
from ..util.threads import run_each
from . import logspace, scaled, viterbi
from . import paths as given_paths
from .moves import as_matrix, layouts_of

_NO_PATH = "The permitted tags leave no legal path, or the scores are not finite."
_VALUES = ("values", "starts", "ends")


class Expectations(NamedTuple):
    """Log Z of each sequence, and the gradients of its sum by emissions and by moves."""

    log_z: np.ndarray
    marginals: np.ndarray
    move_counts: np.ndarray


@dataclass
class Lattice:
    """Sequences laid end to end.

    emissions: (positions, tags)
    lengths: (sequences,), where 0 is allowed
    moves: (tags + 1, tags + 1), from row to column, -inf where illegal. The last row holds the
        start scores, and the last column the end scores.
    permitted: (positions, tags), true where a path may pass
    """

    emissions: np.ndarray
    lengths: np.ndarray
    moves: np.ndarray
    permitted: np.ndarray

    def __post_init__(self) -> None:
        self.emissions = np.ascontiguousarray(self.emissions, dtype=np.float32)
        self.moves = np.ascontiguousarray(self.moves, dtype=np.float32)
        self.permitted = np.ascontiguousarray(self.permitted, dtype=bool)
        self.lengths = np.asarray(self.lengths, dtype=np.int64)
        self.bounds = bounds_of(self.lengths)
        # The kernels do not check their indices.
        expected = (int(self.bounds[-1]), len(self.moves) - 1)
        shapes = self.emissions.shape, self.permitted.shape, self.moves.shape
        if shapes != (expected, expected, (len(self.moves),) * 2) or (self.lengths < 0).any():
            raise ValueError(
                f"Expected emissions and permitted tags of shape {expected} and square moves, "
                f"got {shapes}."
            )

    def best_paths(self) -> np.ndarray:
        """The tag at each position of each sequence's highest-scoring path."""
        paths = np.empty(len(self.emissions), np.int32)
        arrays = self.emissions, self.permitted, self.moves, layouts_of(self.moves).scores
        if not viterbi.best_paths(*arrays, self.bounds, paths):
            raise ValueError(_NO_PATH)
        return paths

    def ranked_paths(self, n: int, temperature: float = 1.0) -> list[tuple[np.ndarray, float]]:
        """The `n` best paths of a lattice of one sequence, each with its probability."""
        if not len(self.emissions):
            return [(np.empty(0, np.int32), 1.0)][:n]
        (log_z,), _ = self._sums_on_path(self.best_paths(), temperature)
        best = viterbi.best_prefixes(self.emissions, self.permitted, layouts_of(self.moves).scores)
        ranked = []
        for path in viterbi.ranked_paths(best, self.moves, n):
            (score,), _ = self._scores(path)
            ranked.append((path, min(1.0, float(np.exp(score / temperature - log_z)))))
        return sorted(ranked, key=lambda pair: -pair[1])

    def stretch_probabilities(
        self, paths: np.ndarray, starts: np.ndarray, ends: np.ndarray, temperature: float = 1.0
    ) -> np.ndarray:
        """For each start and end, the probability that the tags there are those of `paths`."""
        log_z, sums = self._sums_on_path(paths, temperature)
        of_stretch = log_z[self.bounds.searchsorted(starts, "right") - 1]
        return given_paths.stretch_probabilities(
            self.emissions, self.moves, paths, starts, ends, sums, of_stretch, float(temperature)
        )

    def expectations(self) -> Expectations:
        layouts = layouts_of(self.moves)
        moves = layouts.tempered
        log_z = np.full(len(self.lengths), np.nan)
        marginals = np.zeros_like(self.emissions)
        counts = np.zeros_like(moves)
        if layouts.largest <= scaled.MAX_MOVE_SCORE:
            weights = layouts.forward
            zeros = {name: np.zeros_like(getattr(weights, name)) for name in _VALUES}
            flows = weights._replace(**zeros)
            arrays = self.emissions, self.permitted, weights, layouts.backward, self.bounds
            scaled.expect_each(*arrays, log_z, marginals, flows)
            flows.values[weights.values == 0.0] = 0.0
            counts = as_matrix(flows, len(moves) - 1) * np.exp(moves)
        for k, rows in self._unanswered(log_z):
            log_z[k], alphas, betas = self._log_sums(rows, moves, 1.0)
            logspace.expect(alphas, betas, moves, log_z[k], marginals[rows], counts)
        return Expectations(log_z, marginals, counts)

    def loss(self, gold: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """-log P(the path keeps to `gold`), with its gradients by emissions and by moves."""
        free = self.expectations()
        kept = replace(self, permitted=self.permitted & gold)
        bound = kept._of_only_paths() or kept.expectations()
        return (
            max(0.0, float((free.log_z - bound.log_z).sum())),
            free.marginals - bound.marginals,
            free.move_counts - bound.move_counts,
        )

    def _of_only_paths(self) -> Expectations | None:
        """Fully annotated text permits one path, and so needs no sums. None for any other."""
        paths = self.permitted.argmax(axis=1)
        positions = np.arange(len(paths))
        if (
            np.count_nonzero(self.permitted) != len(paths)
            or not self.permitted[positions, paths].all()
        ):
            return None
        log_z, counts = self._scores(paths.astype(np.int32))
        marginals = self.permitted.astype(np.float32)
        return Expectations(log_z, marginals, counts) if np.isfinite(log_z).all() else None

    def _scores(self, paths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        counts = np.zeros(self.moves.shape)
        return given_paths.scores(self.emissions, self.moves, self.bounds, paths, counts), counts

    def _sums_on_path(self, paths: np.ndarray, temperature: float) -> tuple[np.ndarray, np.ndarray]:
        """Log Z, and the log forward and backward sums at the tags of `paths` alone."""
        layouts = layouts_of(self.moves, temperature)
        log_z = np.full((2, len(self.lengths)), np.nan)
        sums = np.empty((2, len(paths)))

        def sweep(reverse: int) -> None:
            weights = layouts.backward if reverse else layouts.forward
            arrays = self.emissions, self.permitted, weights, self.bounds
            scaled.sweep_each(
                *arrays, 1 / temperature, bool(reverse), paths, log_z[reverse], sums[reverse]
            )

        if layouts.largest <= scaled.MAX_MOVE_SCORE:
            run_each(sweep, (0, 1), len(paths))
        if not math.isfinite(log_z.sum()):
            log_z[0, np.isnan(log_z[1])] = np.nan
            for k, rows in self._unanswered(log_z[0]):
                log_z[0, k], alphas, betas = self._log_sums(rows, layouts.tempered, temperature)
                on_path = np.arange(len(alphas)), paths[rows]
                sums[:, rows] = alphas[on_path], betas[on_path]
        return log_z[0], sums

    def _unanswered(self, log_z: np.ndarray) -> list[tuple[int, slice]]:
        log_z[self.lengths == 0] = 0.0
        indices = np.flatnonzero(~np.isfinite(log_z)).tolist()
        return [(k, slice(self.bounds[k], self.bounds[k + 1])) for k in indices]

    def _log_sums(
        self, rows: slice, moves: np.ndarray, temperature: float
    ) -> tuple[float, np.ndarray, np.ndarray]:
        emissions = self.emissions[rows].astype(np.float64) / temperature
        log_z, alphas, betas = logspace.sums(emissions, self.permitted[rows], moves)
        if not np.isfinite(log_z):
            raise ValueError(_NO_PATH)
        return log_z, alphas, betas
