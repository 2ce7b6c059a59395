from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from torchcrf import CRF

from medner_spacy.chain.lattice import Lattice
from medner_spacy.chain.scheme import TagScheme

# 400 is past what rescaled probabilities can hold, so it takes the log-space kernels.
SPREADS = [1.0, 30.0, 400.0]


def random_lattice(seed, lengths, spread=1.0, n_tags=4):
    rng = np.random.default_rng(seed)
    moves = rng.normal(size=(n_tags + 1, n_tags + 1)) * (spread if seed % 2 else 1)
    illegal = rng.random(moves.shape) < 0.3
    # Tag 0 can go anywhere, so some path always exists.
    illegal[0] = illegal[:, 0] = False
    moves[illegal] = -np.inf
    permitted = rng.random((sum(lengths), n_tags)) < 0.8
    permitted[:, 0] = True
    return Lattice(rng.normal(size=permitted.shape) * spread, lengths, moves, permitted)


def enumerate_paths(lattice, k, temperature=1.0):
    """The score of every legal path of sequence k."""
    start, scores = lattice.bounds[k], {}
    for path in product(range(lattice.emissions.shape[1]), repeat=lattice.lengths[k]):
        steps = zip((-1, *path), (*path, -1), strict=True)
        score = sum(float(lattice.moves[step]) for step in steps) if path else 0.0
        score += sum(float(lattice.emissions[start + t, tag]) for t, tag in enumerate(path))
        if np.isfinite(score) and all(lattice.permitted[start + t, j] for t, j in enumerate(path)):
            scores[path] = score / temperature
    return scores


def log_sum(scores):
    return np.logaddexp.reduce(list(scores.values()))


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("seed", range(8))
def test_partition_and_gradients_agree_with_enumeration(seed, spread):
    lattice = random_lattice(seed, [2, 0, 1, 5, 3, 0], spread)
    marginals, counts = np.zeros(lattice.emissions.shape), np.zeros(lattice.moves.shape)
    result = lattice.expectations()
    for k, start in enumerate(lattice.bounds[:-1]):
        scores = enumerate_paths(lattice, k)
        log_z = log_sum(scores)
        assert result.log_z[k] == pytest.approx(log_z, rel=1e-6, abs=1e-6)
        for path, score in scores.items():
            if path:
                marginals[start + np.arange(len(path)), path] += np.exp(score - log_z)
                np.add.at(counts, ((-1, *path), (*path, -1)), np.exp(score - log_z))
    np.testing.assert_allclose(result.marginals, marginals, atol=1e-5)
    np.testing.assert_allclose(result.move_counts, counts, atol=1e-5)


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("seed", range(8))
def test_best_paths_and_their_stretches_agree_with_enumeration(seed, spread):
    lattice = random_lattice(seed, [0, 1, 2, 0, 5], spread)
    paths = lattice.best_paths()
    for k, start in enumerate(lattice.bounds[:-1]):
        scores = enumerate_paths(lattice, k, temperature=1.7)
        best = max(scores, key=scores.get)
        assert tuple(paths[start : start + len(best)]) == best
        for first, end in zip(*np.triu_indices(len(best) + 1, 1), strict=True):
            same = {path: s for path, s in scores.items() if path[first:end] == best[first:end]}
            bounds = np.array([start + first]), np.array([start + end])
            (probability,) = lattice.stretch_probabilities(paths, *bounds, 1.7)
            assert probability == pytest.approx(np.exp(log_sum(same) - log_sum(scores)), abs=1e-5)


@pytest.mark.parametrize("length", [0, 1, 2, 5])
@pytest.mark.parametrize("n", [1, 7, 2000])
@pytest.mark.parametrize("seed", range(3))
def test_ranked_paths_agree_with_enumeration(seed, n, length):
    lattice = random_lattice(seed, [length])
    scores = enumerate_paths(lattice, 0, temperature=1.3)
    ranked = lattice.ranked_paths(n, 1.3)
    expected = np.exp(np.sort(list(scores.values()))[::-1][:n] - log_sum(scores))
    assert len({tuple(path) for path, _ in ranked}) == len(expected)
    np.testing.assert_allclose([p for _, p in ranked], expected, rtol=1e-4)
    np.testing.assert_allclose(
        [scores[tuple(path)] for path, _ in ranked], np.log(expected) + log_sum(scores), atol=1e-4
    )


@pytest.mark.parametrize("whole", [False, True], ids=["partial", "one path"])
@pytest.mark.parametrize("seed", range(4))
def test_loss_agrees_with_enumeration_and_finite_differences(seed, whole):
    lattice = random_lattice(seed, [3, 0, 1, 2])
    gold = random_lattice(seed + 50, [6]).permitted
    if whole:
        gold = np.eye(4, dtype=bool)[replace(lattice, emissions=-lattice.emissions).best_paths()]
    loss, d_emissions, d_moves = lattice.loss(gold)
    bound = replace(lattice, permitted=lattice.permitted & gold)
    sums = [[log_sum(enumerate_paths(each, k)) for k in range(4)] for each in (lattice, bound)]
    assert loss == pytest.approx(sum(sums[0]) - sum(sums[1]), abs=1e-6)
    for name, gradient in (("emissions", d_emissions), ("moves", d_moves)):
        for index in np.ndindex(gradient.shape):
            step = np.zeros(gradient.shape)
            step[index] = 0.01
            up, down = (
                replace(lattice, **{name: getattr(lattice, name) + sign * step}).loss(gold)[0]
                for sign in (1, -1)
            )
            assert gradient[index] == pytest.approx((up - down) / 0.02, abs=1e-4)


def test_agrees_with_pytorch_crf():
    torch.manual_seed(0)
    peer, lengths = CRF(7, batch_first=True), np.array([9, 1, 2, 30])
    mask = torch.arange(30) < torch.tensor(lengths)[:, None]
    emissions, tags = torch.randn(4, 30, 7, requires_grad=True), torch.randint(7, (4, 30))
    peer_loss = -peer(emissions, tags, mask)
    peer_loss.backward()

    def as_moves(between, start, end):
        return np.block([[between.numpy(), end.numpy()[:, None]], [start.numpy(), 0]])

    weights = peer.transitions, peer.start_transitions, peer.end_transitions
    moves = as_moves(*(each.detach() for each in weights))
    lattice = Lattice(emissions[mask].detach().numpy(), lengths, moves, np.ones((42, 7)))
    loss, d_emissions, d_moves = lattice.loss(np.eye(7, dtype=bool)[tags[mask]])
    assert loss == pytest.approx(peer_loss.item(), rel=1e-5)
    np.testing.assert_allclose(d_emissions, emissions.grad[mask], atol=1e-4)
    np.testing.assert_allclose(d_moves, as_moves(*(each.grad for each in weights)), atol=1e-4)
    assert lattice.best_paths().tolist() == np.concatenate(peer.decode(emissions, mask)).tolist()


def scheme_lattice(scheme, emissions):
    transitions = np.zeros((len(scheme.tags) + 1,) * 2)
    emissions, moves = scheme.state_scores(emissions, transitions)
    return Lattice(emissions, [len(emissions)], moves, np.ones(emissions.shape))


def test_huge_emissions_for_an_illegal_path_give_a_legal_path_and_a_finite_loss():
    scheme = TagScheme(["DRUG", "SYM"])
    emissions = np.eye(9)[[scheme.tags.index(tag) for tag in ("O", "I-SYM", "L-DRUG")]] * 1e5
    lattice = scheme_lattice(scheme, emissions)
    path = lattice.best_paths()
    assert [scheme.tags[tag] for tag in path] == ["O", "B-DRUG", "L-DRUG"]
    loss, *gradients = lattice.loss(np.eye(9, dtype=bool)[[0, 0, 0]])
    assert loss == pytest.approx(1e5)
    assert all(np.isfinite(gradient).all() for gradient in gradients)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_long_extreme_sequence_is_close_to_float64(dtype):
    scheme = TagScheme(["A", "B"])
    emissions = np.random.default_rng(0).choice([-80.0, 80.0], (5000, 9))
    lattice = scheme_lattice(scheme, emissions.astype(dtype))
    scores = torch.tensor(emissions, requires_grad=True)
    moves = torch.tensor(np.maximum(lattice.moves.astype(np.float64), -1e9))
    alpha = moves[-1, :-1] + scores[0]
    for row in scores.unbind()[1:]:
        alpha = torch.logsumexp(alpha[:, None] + moves[:-1, :-1], 0) + row
    expected = torch.logsumexp(alpha + moves[:-1, -1], 0) - scores[:, 0].sum()
    expected.backward()
    loss, d_emissions, d_moves = lattice.loss(np.tile(np.arange(9) == 0, (5000, 1)))
    assert loss == pytest.approx(expected.item(), rel=1e-9)
    np.testing.assert_allclose(d_emissions, scores.grad, atol=1e-5)
    assert np.isfinite(d_moves).all()


def test_no_path_and_bad_shapes_are_errors():
    lattice = random_lattice(0, [3])
    with pytest.raises(ValueError, match="shape"):
        replace(lattice, lengths=[4])
    not_a_number = replace(lattice, emissions=lattice.emissions * np.nan)
    lattice.permitted[1] = False
    for broken in (lattice, not_a_number):
        for question in (broken.best_paths, broken.expectations):
            with pytest.raises(ValueError, match="no legal path"):
                question()
