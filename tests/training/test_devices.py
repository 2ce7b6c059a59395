"""GPUs are simulated here. test_train_command.py has the tests that need a real one."""

import pytest
import thinc.api
import torch
from spacy.util import load_config, load_model_from_config
from thinc import compat
from thinc.api import Adam, PyTorchGradScaler

from medner_spacy.training.device import Device, activate, described
from medner_spacy.training.recipes import config_path
from medner_spacy.util.errors import MednerError
from tests.support import blank, example, overfit, tiny_pipeline


def test_a_gpu_without_cupy_is_explained(monkeypatch):
    monkeypatch.setattr(compat, "has_torch_cuda_gpu", True)
    monkeypatch.setattr(compat, "has_cupy_gpu", False)
    assert activate(Device.AUTO) == activate(Device.CPU) == -1
    assert 'pip install ".[gpu]"' in described(Device.AUTO, -1, blank())
    assert described(Device.CPU, -1, blank()) == "CPU"
    with pytest.raises(MednerError, match="needs CuPy"):
        activate(Device.CUDA)


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("bilstm_crf", "CPU. Only"),
        ("crf", "CPU. Only"),
        ("bigru_crf", "Apple GPU (MPS) for the BiGRU, and CPU"),
        ("bert_bilstm_crf", "Apple GPU (MPS) for the transformer, and CPU"),
    ],
)
def test_apples_gpu_is_named_only_for_what_runs_on_it(config, words, monkeypatch):
    monkeypatch.setattr(compat, "has_torch_mps_gpu", True)
    monkeypatch.setattr(thinc.api, "require_gpu", lambda: True)
    nlp = load_model_from_config(load_config(config_path(config)), auto_fill=True)
    assert described(Device.MPS, activate(Device.MPS), nlp).startswith(words)


class HostScaler(PyTorchGradScaler):
    """Thinc's own loss scaling, without its demand for CUDA tensors."""

    def _scale_tensor(self, tensor, scale_per_device, inplace):
        return tensor.mul_(self._scale) if inplace else tensor * self._scale


def test_loss_scaling_keeps_the_gradient_of_every_part_of_a_batch(checkpoints):
    tok2vec = {"@architectures": "medner.TransformerEmbed.v1", "name": str(checkpoints["bert"])}
    nlp = tiny_pipeline(tok2vec)
    parts = [example(nlp, note) for note in ("[头痛|SYM]三天", "今日[咳嗽|SYM]", "[发热|SYM]")]
    # The output layer starts at zero, and passes no gradient until it has moved.
    overfit(nlp, parts, steps=0).update(parts, sgd=Adam(0.01))
    pipe = nlp.get_pipe("ner_crf")
    layer = next(node for node in pipe.model.walk() if node.name == "transformer")

    def gradient(scaled):
        layer._get_shim()._grad_scaler = HostScaler(enabled=scaled)
        layer.transformer.zero_grad()
        torch.manual_seed(0)
        for part in parts:
            pipe.update([part])
        return layer.transformer.encoder.layer[0].output.dense.weight.grad.clone()

    expected = gradient(scaled=False)
    assert expected.abs().max() > 1e-4
    torch.testing.assert_close(gradient(scaled=True), expected, rtol=1e-4, atol=1e-7)
