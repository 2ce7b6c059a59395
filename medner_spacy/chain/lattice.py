"""A ragged batch of linear chains, and the questions that can be asked of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..threads import run_each
from . import logspace, scaled, viterbi
from .moves import as_matrix, laid_out

_NO_PATH = "The permitted tags leave no legal path, or the scores are not finite."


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
        # The kernels do not check their indices.
        expected = (int(self.lengths.sum()), len(self.moves) - 1)
        shapes = self.emissions.shape, self.permitted.shape, self.moves.shape
        if shapes != (expected, expected, (len(self.moves),) * 2) or (self.lengths < 0).any():
            raise ValueError(
                f"Expected emissions and permitted tags of shape {expected} and square moves, "
                f"got {shapes}."
            )

    @cached_property
    def bounds(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.lengths)])

    def best_paths(self) -> np.ndarray:
        """The tag at each position of each sequence's highest-scoring path."""
        paths = np.empty(len(self.emissions), np.int32)
        arrays = self.emissions, self.permitted, self.moves, laid_out(self.moves, -np.inf)
        if not viterbi.best_paths(*arrays, self.bounds, paths):
            raise ValueError(_NO_PATH)
        return paths

    def ranked_paths(self, n: int, temperature: float = 1.0) -> list[tuple[np.ndarray, float]]:
        """The `n` best paths of a lattice of one sequence, each with its probability."""
        if not len(self.emissions):
            return [(np.empty(0, np.int32), 1.0)][:n]
        (log_z,), _, _ = self._sums_on_path(self.best_paths(), temperature)
        best = np.empty_like(self.emissions)
        viterbi.fill_best(self.emissions, self.permitted, laid_out(self.moves, -np.inf), best)
        ranked = []
        for path in viterbi.ranked_paths(best, self.moves, n):
            score = self._steps(path)[1].sum()
            ranked.append((path, min(1.0, float(np.exp(score / temperature - log_z)))))
        return sorted(ranked, key=lambda pair: -pair[1])

    def stretch_probabilities(
        self, paths: np.ndarray, starts: np.ndarray, ends: np.ndarray, temperature: float = 1.0
    ) -> np.ndarray:
        """For each start and end, the probability that the tags there are those of `paths`."""
        log_z, forward, backward = self._sums_on_path(paths, temperature)
        lasts = ends - 1
        previous, steps = self._steps(paths)
        running = np.cumsum(steps)
        # The two sums hold the emissions at the stretch's ends.
        last_move = self.moves[previous[lasts], paths[lasts]]
        inner = running[lasts - 1] - running[starts] + last_move
        between = np.where(lasts > starts, inner, -self.emissions[lasts, paths[lasts]])
        sequences = np.searchsorted(self.bounds, starts, side="right") - 1
        log_p = forward[starts] + between / temperature + backward[lasts] - log_z[sequences]
        return np.exp(np.minimum(log_p, 0.0))

    def expectations(self) -> Expectations:
        moves = self.moves.astype(np.float64)
        log_z = np.full(len(self.lengths), np.nan)
        marginals = np.zeros_like(self.emissions)
        counts = np.zeros_like(moves)
        if _can_rescale(moves):
            weights = np.exp(moves)
            layout, flows = laid_out(weights, 0.0), laid_out(weights, 0.0)
            for values in (flows.block, flows.edges, flows.starts, flows.ends):
                values[...] = 0.0
            arrays = self.emissions, self.permitted, layout, self.bounds
            scaled.expect_each(*arrays, log_z, marginals, flows)
            flows.block[layout.block == 0.0] = 0.0
            counts = as_matrix(flows) * weights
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
        filled, edge = self.lengths > 0, len(self.moves) - 1
        firsts, lasts = self.bounds[:-1][filled], self.bounds[1:][filled] - 1
        previous, steps = self._steps(paths)
        counts = np.zeros(self.moves.shape)
        np.add.at(counts, (previous, paths), 1.0)
        np.add.at(counts, (paths[lasts], edge), 1.0)
        log_z = np.zeros(len(self.lengths))
        log_z[filled] = np.add.reduceat(steps, firsts)
        marginals = self.permitted.astype(np.float32)
        return Expectations(log_z, marginals, counts) if np.isfinite(log_z).all() else None

    def _steps(self, paths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tag before each position, and what each position adds to its path's score."""
        previous = np.empty(len(paths) + 1, paths.dtype)
        previous[1:], previous[self.bounds] = paths, len(self.moves) - 1
        steps = self.emissions[np.arange(len(paths)), paths].astype(np.float64)
        steps += self.moves[previous[:-1], paths]
        lasts = self.bounds[1:][self.lengths > 0] - 1
        steps[lasts] += self.moves[paths[lasts], -1]
        return previous[:-1], steps

    def _sums_on_path(
        self, paths: np.ndarray, temperature: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Log Z, and the log forward and backward sums at the tags of `paths` alone."""
        moves = self.moves.astype(np.float64) / temperature
        log_z = np.full((2, len(self.lengths)), np.nan)
        sums = np.empty((2, len(paths)))
        if _can_rescale(moves):
            weights = np.exp(moves)

            def sweep(reverse: int) -> None:
                layout = laid_out(weights.T.copy() if reverse else weights, 0.0)
                arrays = self.emissions, self.permitted, layout, self.bounds
                scaled.sweep_each(
                    *arrays, 1 / temperature, bool(reverse), paths, log_z[reverse], sums[reverse]
                )

            run_each(sweep, (0, 1), len(paths))
        log_z[0, np.isnan(log_z[1])] = np.nan
        for k, rows in self._unanswered(log_z[0]):
            log_z[0, k], alphas, betas = self._log_sums(rows, moves, temperature)
            on_path = np.arange(len(alphas)), paths[rows]
            sums[:, rows] = alphas[on_path], betas[on_path]
        return log_z[0], sums[0], sums[1]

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


def _can_rescale(moves: np.ndarray) -> bool:
    return bool((np.abs(moves[moves != -np.inf]) <= scaled.MAX_MOVE_SCORE).all())
