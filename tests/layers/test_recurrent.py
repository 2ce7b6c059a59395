import numpy as np
import pytest
import torch
from thinc.api import fix_random_seed, set_dropout_rate

from medner_spacy.layers import recurrent

BUILDERS = {"LSTM": recurrent.build_bilstm_encoder, "GRU": recurrent.build_bigru_encoder}
pytestmark = pytest.mark.parametrize("cell", BUILDERS)


def encoder_and_inputs(cell, lengths=(4, 0, 1, 9, 2), **options):
    fix_random_seed(0)
    Xs = [np.random.normal(size=(length, 3)).astype(np.float32) for length in lengths]
    return BUILDERS[cell](hidden=2, depth=2, **options).initialize(X=Xs), Xs


@pytest.mark.parametrize("budget", [10, 8192])
def test_a_batch_gives_what_torch_gives_for_each_text_alone(cell, budget, monkeypatch):
    monkeypatch.setattr(recurrent, "PADDED_POSITIONS", budget)
    model, Xs = encoder_and_inputs(cell)
    peer = getattr(torch.nn, cell)(3, 2, num_layers=2, bidirectional=True)
    for name, weights in zip(model.param_names, peer.parameters(), strict=True):
        weights.data.copy_(torch.from_numpy(model.get_param(name)))
    for X, Y in zip(Xs, model.predict(Xs), strict=True):
        assert Y.shape == (len(X), 4)
        if len(X):
            np.testing.assert_allclose(Y, peer(torch.from_numpy(X))[0].detach(), atol=1e-6)


def test_gradients_agree_with_finite_differences(cell):
    model, Xs = encoder_and_inputs(cell, **({"keep_input": True} if cell == "LSTM" else {}))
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


def test_the_training_dropout_reaches_the_encoder_in_training_only(cell):
    model, Xs = encoder_and_inputs(cell, [500])
    set_dropout_rate(model, 0.5)
    assert (model.begin_update(Xs)[0][0] == 0).mean() == pytest.approx(0.5, abs=0.05)
    assert (model.predict(Xs)[0] != 0).all()
