"""A backbone rewritten so that every activation lies on an int8 grid."""

import copy

import torch
import torch.ao.quantization.fx._decomposed  # registers the operators that all converters read
import torch.nn.functional as F
from torch import Tensor, fx, nn

from pocketderm_train.equalising import equalise
from pocketderm_train.errors import RecipeError
from pocketderm_train.networks import Backbone
from pocketderm_train.rounding import convolutions, to_int8
from pocketderm_train.traced import Features, module_at, trace, watch_stored_maps

_LOW, _HIGH = -128, 127
_OPERATORS = torch.ops.quantized_decomposed
_CLIPS = (1.0, 0.85, 0.7, 0.55, 0.4, 0.3, 0.2)  # shares of the observed range that are tried


class Grid(nn.Module):
    """Rounds a tensor to (integer − zero_point) × scale. Gradients pass straight through."""

    def __init__(self, sample: Tensor) -> None:
        """Of several ranges, take the one with the least squared error on `sample`."""
        super().__init__()
        low, high = min(float(sample.min()), 0), max(float(sample.max()), 1e-6)
        sample = sample.flatten()[:: 1 + 2 * (sample.numel() // 400_000)]
        grids = [self._spanning(low * a, high * b) for a in _CLIPS for b in _CLIPS]
        self.scale, self.zero_point = min(
            dict.fromkeys(grids),
            key=lambda grid: (self._rounded(sample, *grid) - sample).square().sum().item(),
        )

    @staticmethod
    def _spanning(low: float, high: float) -> tuple[float, int]:
        scale = torch.tensor((high - low) / (_HIGH - _LOW)).item()  # as float32 will store it
        return scale, _LOW - round(low / scale)

    @staticmethod
    def _rounded(x: Tensor, scale: float, zero_point: int) -> Tensor:
        return torch.fake_quantize_per_tensor_affine(x, scale, zero_point, _LOW, _HIGH)

    def forward(self, x: Tensor) -> Tensor:
        if not torch.compiler.is_exporting():
            return self._rounded(x, self.scale, self.zero_point)
        grid = (self.scale, self.zero_point, _LOW, _HIGH, torch.int8)
        stored = _OPERATORS.quantize_per_tensor(x, *grid)
        rounded: Tensor = _OPERATORS.dequantize_per_tensor(stored, *grid)
        return rounded


class Int8Conv(nn.Module):
    """A convolution whose weights learn as shares of their channel's int8 range."""

    scale: Tensor  # [out]
    zero_points: Tensor  # [out]
    stored: Tensor  # what a converter reads; see `settle`

    def __init__(self, conv: nn.Conv2d, input_scale: float) -> None:
        super().__init__()
        integers, scale = to_int8(conv.weight)
        self.shares = nn.Parameter(conv.weight.detach() / (scale * _HIGH))
        self.register_buffer("scale", scale.flatten())
        self.register_buffer("zero_points", torch.zeros(len(scale), dtype=torch.int64))
        self.register_buffer("stored", integers, persistent=False)
        self.input_scale = input_scale
        del conv.weight
        self.conv = conv

    def settle(self, *, as_float: bool = False) -> None:
        """Store what was learned: as integers, or for a converter that must do the rounding."""
        if self.conv.bias is not None:
            self.conv.bias.data = self._rounded_bias(self.conv.bias.data)
        weight = self._rounded_weight().detach().contiguous()
        self.stored = weight if as_float else _OPERATORS.quantize_per_channel(weight, *self._grid())

    def _rounded_weight(self) -> Tensor:
        shares = torch.fake_quantize_per_tensor_affine(self.shares, 1 / _HIGH, 0, -_HIGH, _HIGH)
        return shares * (_HIGH * self.scale)[:, None, None, None]

    def _rounded_bias(self, bias: Tensor) -> Tensor:
        """Engines add the bias to an int32 sum, whose step is the two scales' product."""
        step = self.scale * self.input_scale
        return (bias / step).round() * step

    def _grid(self) -> tuple[object, ...]:
        return self.scale, self.zero_points, 0, -_HIGH, _HIGH, torch.int8

    def _exported_weight(self) -> Tensor:
        integers = self.stored
        if integers.is_floating_point():
            integers = _OPERATORS.quantize_per_channel(integers, *self._grid())
        weight: Tensor = _OPERATORS.dequantize_per_channel(integers, *self._grid())
        return weight

    def forward(self, x: Tensor) -> Tensor:
        weight = (
            self._exported_weight() if torch.compiler.is_exporting() else self._rounded_weight()
        )
        conv = self.conv
        return F.conv2d(x, weight, conv.bias, conv.stride, conv.padding, conv.dilation, conv.groups)


def settle_weights(network: nn.Module, *, as_float: bool = False) -> None:
    for module in network.modules():
        if isinstance(module, Int8Conv):
            module.settle(as_float=as_float)


@torch.no_grad()
def to_int8_backbone(backbone: Backbone, image: Tensor) -> Backbone:
    """A copy of a folded backbone, with grids fitted on the batch `image`."""
    backbone = copy.deepcopy(backbone)
    if any(isinstance(module, nn.Linear) for module in backbone.modules()) or any(
        type(conv) is not nn.Conv2d for conv in convolutions(backbone).values()
    ):
        raise RecipeError(
            "full int8 needs a student of plain convolutions: use `--recipe accelerator`"
        )
    graph = trace(backbone.network)
    x = backbone.normalise(image)
    equalise(graph, x)
    grids: dict[fx.Node, Grid] = {}
    watch_stored_maps(graph, x, lambda node, value: grids.update({node: Grid(value)}))
    for node, grid in grids.items():
        graph.add_submodule(f"grid_{node.name}", grid)
        with graph.graph.inserting_after(node):
            rounded = graph.graph.call_module(f"grid_{node.name}")
        node.replace_all_uses_with(rounded)
        rounded.args = (node,)
    for node in graph.graph.nodes:
        if isinstance(conv := module_at(graph, node), nn.Conv2d):
            source = module_at(graph, node.args[0])
            assert isinstance(source, Grid)
            graph.set_submodule(node.target, Int8Conv(conv, source.scale))
    # The TFLite converter loses a transpose when a dequantized map has two users, as the last one
    # has. A float operation in between, too small to matter, leaves it with one.
    end = graph.graph.output_node()
    with graph.graph.inserting_before(end):
        end.args = (graph.graph.call_function(torch.mul, (end.args[0], 1 + 2**-20)),)
    graph.recompile()
    backbone.network = Features(graph, "forward")
    return backbone
