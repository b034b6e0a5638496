"""A kernel and its derivative as an operation of PyTorch."""

from typing import Any

import torch

from . import _native


class Mish(torch.autograd.Function):
    """Use it as `Mish.apply(x)`."""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor) -> torch.Tensor:
        x = x.contiguous()
        ctx.save_for_backward(x)
        y = torch.empty_like(x)
        _native.mish(x, y)
        return y

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad_y: torch.Tensor) -> torch.Tensor:
        (x,) = ctx.saved_tensors
        grad_x = torch.empty_like(x)
        _native.mish_backward(x, grad_y.contiguous(), grad_x)
        return grad_x
