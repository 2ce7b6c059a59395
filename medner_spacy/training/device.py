"""Choosing the device to train on."""

from enum import StrEnum
from typing import TYPE_CHECKING

from ..util.errors import MednerError, require

if TYPE_CHECKING:
    from spacy.language import Language

_NO_CUPY = (
    'a CUDA GPU is present, but spaCy needs CuPy to use it. Run pip install ".[gpu]" in the '
    "project folder."
)
# Thinc keeps its arrays on the host of an Apple GPU, so only torch's layers can use one.
_TORCH_LAYERS = {"transformer": "the transformer", "bigru": "the BiGRU"}


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


def activate(device: Device) -> int:
    """Switch Thinc to the device, and return spaCy's GPU id."""
    from thinc import compat
    from thinc.api import require_cpu, require_gpu

    if device in (Device.CUDA, Device.MPS):
        require("torch", extra="gpu" if device is Device.CUDA else "torch")
    has_cuda = compat.has_torch_cuda_gpu
    if device is Device.MPS and not compat.has_torch_mps_gpu:
        raise MednerError("--device mps needs an Apple GPU, and torch finds none.")
    if device is Device.MPS or (device is not Device.CPU and has_cuda and compat.has_cupy_gpu):
        require_gpu()
        return 0
    if device is Device.CUDA:
        problem = _NO_CUPY if has_cuda else "torch finds no GPU. Is it a CPU-only build?"
        raise MednerError(f"--device cuda: {problem}")
    require_cpu()
    return -1


def described(device: Device, gpu_id: int, nlp: "Language") -> str:
    """Where the pipeline's layers run, after `activate`."""
    from thinc import compat

    from ..pipelines.loading import layers_of

    if device is Device.MPS:
        names = {layer.name for _, pipe in nlp.pipeline for layer in layers_of(pipe)}
        on_gpu = " and ".join(words for name, words in _TORCH_LAYERS.items() if name in names)
        if not on_gpu:
            return "CPU. Only a transformer or a BiGRU can use Apple's GPU."
        return f"Apple GPU (MPS) for {on_gpu}, and CPU for the other layers"
    if gpu_id >= 0:
        return f"CUDA GPU ({compat.torch.cuda.get_device_name()})"
    if device is Device.AUTO and not compat.has_torch:
        return "CPU. (A GPU needs the extra `gpu`.)"
    if device is Device.AUTO and compat.has_torch_cuda_gpu:
        return f"CPU. Note: {_NO_CUPY}"
    return "CPU"
