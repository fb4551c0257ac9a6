"""The loop that trains an image network within a time budget. It needs the extra `train`."""

import io
import math
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from leadline.model.progress import Progress, silent

_WARM_UP = 0.04
#: Seconds between checkpoints.
_CHECKPOINTS = 120.0


def best_device() -> Any:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit_for(
    network: Any,
    loss: Callable[[], Any],
    seconds: float,
    rate: float,
    checkpoint: Callable[[], None] = lambda: None,
    progress: Progress = silent,
    decay: float = 0.05,
    most_steps: float = math.inf,
) -> int:
    """Minimise `loss`, which draws its own batch on the network's device, and return the number of steps.

    The learning rate follows the clock or the count of steps, whichever is nearer its end, so a slow machine
    also ends on small steps.
    """
    torch.set_flush_denormal(True)
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    groups = [
        {"params": [p for p in parameters if p.ndim > 1], "weight_decay": decay},
        {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser, device = torch.optim.AdamW(groups, rate, betas=(0.9, 0.99), fused=True), parameters[0].device
    # Without hardware for it, half precision is many times slower.
    halved = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else _cpu_has_bfloat16()
    start = saved = time.monotonic()
    steps = 0
    while (done := max((time.monotonic() - start) / seconds, steps / most_steps)) < 1 or not steps:
        for group in optimiser.param_groups:
            group["lr"] = rate * min(0.02 + done / _WARM_UP, 1) * (1 + math.cos(math.pi * min(done, 1))) / 2
        network.train()
        with torch.autocast(device.type, torch.bfloat16, enabled=halved):
            value = loss()
        optimiser.zero_grad()
        value.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 5.0)
        optimiser.step()
        steps += 1
        progress("Training", min(done, 1))
        if time.monotonic() - saved > _CHECKPOINTS:
            network.eval()
            checkpoint()
            saved = time.monotonic()
    network.eval()
    return steps


def _cpu_has_bfloat16() -> bool:
    return bool(torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_avx512_bf16_supported())


def as_onnx(
    network: Any, inputs: Mapping[str, Any], outputs: Sequence[str], free: Mapping[str, Sequence[int]]
) -> bytes:
    """`inputs` are examples by name, and `free` lists the axes of inputs and outputs whose sizes may vary."""
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(inputs.values()),
            graph,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: {axis: f"{name}{axis}" for axis in axes} for name, axes in free.items()},
            opset_version=17,
            dynamo=False,
        )
    return graph.getvalue()
