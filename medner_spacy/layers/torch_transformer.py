"""spacy-transformers' layer, made quicker on a CPU by bfloat16 and by freezing its lower part."""

from collections.abc import Callable
from functools import partial

import torch
from spacy.tokens import Doc
from spacy_transformers.data_classes import FullTransformerBatch
from spacy_transformers.layers import TransformerModel
from thinc.api import CupyOps, get_current_ops


def has_bfloat16() -> bool:
    """Elsewhere torch emulates it, which is slower than float32."""
    # An older torch cannot tell.
    found = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    return any(found.get(name) for name in ("avx512_bf16", "amx_bf16"))


class Transformer(TransformerModel):
    def __init__(
        self,
        name: str,
        get_spans: Callable,
        *,
        half_on_gpu: bool,
        bfloat16_on_cpu: bool,
        frozen_layers: int,
    ) -> None:
        on_gpu = isinstance(get_current_ops(), CupyOps)
        super().__init__(name, get_spans, {}, {}, half_on_gpu and on_gpu, {})
        self.bfloat16 = bfloat16_on_cpu and not on_gpu and has_bfloat16()
        self.frozen_layers = frozen_layers

    def __call__(self, docs: list[Doc], is_train: bool) -> tuple[FullTransformerBatch, Callable]:
        if is_train:
            self._freeze()
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16):
            batch, backprop = super().__call__(docs, is_train)
        # NumPy has no bfloat16.
        for key, values in batch.model_output.items():
            batch.model_output[key] = values.float()
        return batch, partial(self._backprop, backprop)

    def _backprop(self, backprop: Callable, gradient: FullTransformerBatch) -> list[Doc]:
        # Under mixed precision Thinc divides the whole accumulated gradient by the loss scale
        # after each pass, so what earlier passes left must be scaled up again first.
        earlier = [each.grad for each in self.transformer.parameters() if each.grad is not None]
        self._get_shim()._grad_scaler.scale(earlier, inplace=True)
        return backprop(gradient)

    def _freeze(self) -> None:
        # ALBERT's layers are all one, and the top layer of any model must be left to learn.
        layers = list(getattr(self.transformer.encoder, "layer", ()))[:-1][: self.frozen_layers]
        if layers:
            for module in (self.transformer.embeddings, *layers):
                module.requires_grad_(False)
