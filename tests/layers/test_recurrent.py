import numpy as np
import pytest
import torch
from thinc.api import NumpyOps, fix_random_seed, set_dropout_rate

from medner_spacy.layers import lstm, recurrent, torch_rnn
from medner_spacy.util.errors import MednerError

BUILDERS = {"LSTM": recurrent.build_bilstm_encoder, "GRU": recurrent.build_bigru_encoder}
each_cell = pytest.mark.parametrize("cell", BUILDERS)


def encoder_and_inputs(cell, lengths=(4, 0, 1, 9, 2), **options):
    fix_random_seed(0)
    Xs = [np.random.normal(size=(length, 3)).astype(np.float32) for length in lengths]
    return BUILDERS[cell](hidden=2, depth=2, **options).initialize(X=Xs), Xs


@each_cell
@pytest.mark.parametrize("budget", [10, 8192])
def test_a_batch_gives_what_torch_gives_for_each_text_alone(cell, budget, monkeypatch):
    monkeypatch.setattr(torch_rnn, "PADDED_POSITIONS", budget)
    model, Xs = encoder_and_inputs(cell)
    peer = getattr(torch.nn, cell)(3, 2, num_layers=2, bidirectional=True)
    for name, weights in zip(model.param_names, peer.parameters(), strict=True):
        weights.data.copy_(torch.from_numpy(model.get_param(name)))
    for X, Y in zip(Xs, model.predict(Xs), strict=True):
        assert Y.shape == (len(X), 4)
        if len(X):
            np.testing.assert_allclose(Y, peer(torch.from_numpy(X))[0].detach(), atol=1e-5)


@each_cell
def test_gradients_agree_with_finite_differences(cell):
    model, Xs = encoder_and_inputs(
        cell, **({"keep_input": True, "blocks": 2} if cell == "LSTM" else {})
    )
    Ys, backprop = model.begin_update(Xs)
    dYs = [np.random.normal(size=Y.shape).astype(np.float32) for Y in Ys]
    pairs = list(zip(Xs, backprop(dYs), strict=True))
    pairs += [(model.get_param(name), model.get_grad(name)) for name in model.param_names]
    for values, gradient in pairs:
        for index in list(np.ndindex(values.shape))[::3]:
            original, losses = values[index], []
            for step in (0.01, -0.01):
                values[index] = original + step
                losses.append(np.vdot(np.vstack(model.predict(Xs)), np.vstack(dYs)))
            values[index] = original
            assert gradient[index] == pytest.approx((losses[0] - losses[1]) / 0.02, abs=2e-3)


@each_cell
def test_the_training_dropout_reaches_the_encoder_in_training_only(cell):
    model, Xs = encoder_and_inputs(cell, [500])
    set_dropout_rate(model, 0.5)
    assert (model.begin_update(Xs)[0][0] == 0).mean() == pytest.approx(0.5, abs=0.05)
    assert (model.predict(Xs)[0] != 0).all()


@pytest.mark.parametrize(("size", "blocks"), [(5, 1), (40, 1), (15, 3), (64, 2)])
def test_the_kernels_agree_with_torch_when_texts_queue_for_lanes(size, blocks):
    rng = np.random.default_rng(size)
    lengths = rng.integers(0, 30, 3 * lstm.LANES + 1)
    shapes = [(4 * size, 7), (4 * size, size // blocks), (4 * size,), (4 * size,)]
    ways = [[rng.normal(0, 0.3, shape).astype(np.float32) for shape in shapes] for _ in range(2)]
    inputs = rng.normal(0, 4, (lengths.sum(), 7)).astype(np.float32)
    ours, our_backprop = lstm.both_ways(ways, inputs, lengths, True)
    theirs, their_backprop = torch_rnn.both_ways(NumpyOps(), "lstm", ways, inputs, lengths, True)
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    d_output = rng.normal(size=ours.shape).astype(np.float32)
    (d_inputs, d_weights), expected = our_backprop(d_output), their_backprop(d_output)
    for gradient, right in zip([d_inputs, *d_weights], [expected[0], *expected[1]], strict=True):
        np.testing.assert_allclose(gradient, right, atol=1e-4 * np.abs(right).max())


def test_a_block_reads_no_other_blocks_state():
    fix_random_seed(0)
    Xs = [np.random.normal(size=(9, 3)).astype(np.float32)]
    model = recurrent.build_bilstm_encoder(hidden=6, blocks=2).initialize(X=Xs)
    (before,) = model.predict(Xs)
    model.get_param("W_input_forward_0").reshape(4, 2, 3, 3)[:, 0] += 1
    (after,) = model.predict(Xs)
    assert (before != after).any(axis=0).tolist() == [True] * 3 + [False] * 9


def test_loaded_weights_keep_their_own_blocks():
    dense, Xs = encoder_and_inputs("LSTM")
    loaded = recurrent.build_bilstm_encoder(hidden=2, depth=2, blocks=2).from_bytes(
        dense.to_bytes()
    )
    assert np.array_equal(np.vstack(loaded.predict(Xs)), np.vstack(dense.predict(Xs)))


def test_blocks_must_divide_the_cells():
    with pytest.raises(MednerError, match="must divide"):
        encoder_and_inputs("LSTM", blocks=3)
