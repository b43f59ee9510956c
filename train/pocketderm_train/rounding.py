"""Folding batch norm, and rounding convolutions to the int8 grid that every format stores."""

import torch
from timm.layers.norm_act import BatchNormAct2d
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

_INT8_MAX = 127


def fold_batch_norm(network: nn.Module, example: Tensor) -> None:
    """Merge each batch norm into the convolution before it, in place.

    Pairs are found by running `example` through the network, so any architecture will do. A
    convolution whose output goes elsewhere too, as in a pre-activation block, is left alone.
    """
    network.eval()
    outputs: dict[nn.Module, Tensor] = {}
    inputs: dict[nn.Module, Tensor] = {}

    def record(module: nn.Module, args: tuple[Tensor, ...], output: Tensor) -> None:
        inputs[module], outputs[module] = args[0], output

    convs = list(convolutions(network).values())
    norms = {name: m for name, m in network.named_modules() if isinstance(m, nn.BatchNorm2d)}
    hooks = [module.register_forward_hook(record) for module in (*convs, *norms.values())]
    with torch.enable_grad():
        uses = _count_uses(network(example.clone().requires_grad_()))
    for hook in hooks:
        hook.remove()

    sole_sources = {
        id(outputs[conv]): conv
        for conv in convs
        if conv in outputs and uses.get(outputs[conv].grad_fn) == 1
    }
    for name, norm in norms.items():
        if conv := sole_sources.get(id(inputs.get(norm))):
            assert norm.running_mean is not None
            assert norm.running_var is not None
            conv.weight, conv.bias = fuse_conv_bn_weights(
                conv.weight,
                conv.bias,
                norm.running_mean,
                norm.running_var,
                norm.eps,
                norm.weight,
                norm.bias,
            )
            activation = norm.act if isinstance(norm, BatchNormAct2d) else nn.Identity()
            network.set_submodule(name, activation)


def _count_uses(result: Tensor) -> dict[object, int]:
    """How many operations consume each node of the autograd graph behind `result`."""
    uses: dict[object, int] = {}
    pending = [result.grad_fn]
    while pending:
        node = pending.pop()
        for source, _ in node.next_functions if node else ():
            uses[source] = uses.get(source, 0) + 1
            if uses[source] == 1:
                pending.append(source)
    return uses


def convolutions(network: nn.Module) -> dict[str, nn.Conv2d]:
    return {name: m for name, m in network.named_modules() if isinstance(m, nn.Conv2d)}


def to_int8(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Symmetric, per output channel: scale = max|w| / 127, and w ≈ integers × scale."""
    peak = weight.detach().abs().amax(dim=(1, 2, 3), keepdim=True)
    scale = torch.where(peak > 0, peak / _INT8_MAX, 1)
    return (weight.detach() / scale).round().to(torch.int8).contiguous(), scale.contiguous()


@torch.no_grad()
def round_convolutions(network: nn.Module) -> None:
    """Move every convolution's weights onto their int8 grid, in place."""
    for conv in convolutions(network).values():
        integers, scale = to_int8(conv.weight)
        conv.weight.copy_(integers * scale)
