"""Dense layers that are not trained, run in 8-bit integers both ways.

That is twice as fast as full precision on any CPU, and is how the product runs them.
"""

from typing import Any

import torch
from torch import Tensor

from jianbao.ml.neural.graph import LARGEST_WEIGHT

_LARGEST_INPUT = 126  # in bfloat16, 127 may round up and overflow


class _Product:
    """Multiplies by one matrix. Each row of the matrix, and of the input, has its own scale."""

    def __init__(self, weight: Tensor) -> None:
        self._scales = weight.abs().amax(1).clamp_min(1e-12) / LARGEST_WEIGHT
        levels = (weight / self._scales[:, None]).round().to(torch.int8).contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(levels, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, rows: Tensor) -> Tensor:
        scales = rows.abs().amax(1, keepdim=True).clamp_min(1e-20) / _LARGEST_INPUT
        levels = (rows / scales).round_().to(torch.int8).view(torch.uint8).bitwise_xor_(128)
        product = torch.ops.onednn.qlinear_pointwise(
            *(levels, 1.0, 128, self._packed, self._scales, self._zeros, None),
            *(1.0, 0, rows.dtype, "none", [], ""),
        )
        return product.mul_(scales)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, layer: "FrozenLinear", *adapter: Tensor) -> Tensor:
        context.layer, output = layer, layer.product(rows).add_(layer.bias.to(rows.dtype))
        if adapter:
            down, up = adapter
            context.save_for_backward(rows, low := rows @ down.T, down, up)
            output.addmm_(low, up.T)
        return output

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor | None, ...]:
        back = context.layer.transposed(slope)
        if not context.saved_tensors:
            return back, None
        rows, low, down, up = context.saved_tensors
        low_slope = slope @ up
        return back.addmm_(low_slope, down), None, low_slope.T @ rows, slope.T @ low


class FrozenLinear:
    """A dense layer that passes gradients to its input and its adapter, and takes none itself."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.product, self.transposed, self.bias = _Product(weight), _Product(weight.T), bias

    def __call__(self, x: Tensor, *adapter: Tensor) -> Tensor:
        """An `adapter` is two matrices: down to a low rank, and up again."""
        dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32
        with torch.autocast("cpu", enabled=False):
            output = _Linear.apply(x.flatten(0, 1).to(dtype), self, *(a.to(dtype) for a in adapter))
        return output.unflatten(0, x.shape[:2])
