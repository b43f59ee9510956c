"""What a network costs, whatever runs it."""

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode


def count_parameters(network: nn.Module) -> int:
    return sum(weight.numel() for weight in network.parameters())


def count_macs(network: nn.Module, example: torch.Tensor) -> int:
    """Multiply-accumulates in convolutions and matrix products, for one call on `example`."""
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network(example)
    return int(counter.get_total_flops()) // 2
