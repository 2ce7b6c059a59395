"""Choosing the device to train on."""

from enum import StrEnum

from ..util.errors import MednerError, require

_NO_CUPY = (
    "a CUDA GPU is present, but spaCy needs CuPy to use it. Install the build for your CUDA "
    "version, such as `pip install cupy-cuda12x`."
)


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


def activate(device: Device) -> tuple[int, str]:
    """Switch Thinc to the device. Returns spaCy's GPU id, and what to tell the user."""
    from thinc import compat
    from thinc.api import require_cpu, require_gpu

    if device in (Device.CUDA, Device.MPS):
        require("torch", extra="torch")
    has_cuda = compat.has_torch_cuda_gpu
    if device is Device.MPS:
        if not compat.has_torch_mps_gpu:
            raise MednerError("--device mps needs an Apple GPU, and torch finds none.")
        require_gpu()
        return 0, "Apple GPU (MPS)"
    if device is not Device.CPU and has_cuda and compat.has_cupy_gpu:
        require_gpu()
        return 0, f"CUDA GPU ({compat.torch.cuda.get_device_name()})"
    if device is Device.CUDA:
        problem = _NO_CUPY if has_cuda else "torch finds no GPU. Is it a CPU-only build?"
        raise MednerError(f"--device cuda: {problem}")
    require_cpu()
    if not compat.has_torch and device is Device.AUTO:
        return -1, "CPU. (A GPU needs the extra `torch`.)"
    return -1, f"CPU. Note: {_NO_CUPY}" if has_cuda and device is Device.AUTO else "CPU"
