"""A backbone rewritten so that every activation lies on an int8 grid."""

import copy
from collections.abc import Callable, Iterator

import torch
import torch.ao.quantization.fx._decomposed  # registers the operators that all converters read
from torch import Tensor, fx, nn

from pocketderm_train.errors import RecipeError
from pocketderm_train.networks import Backbone
from pocketderm_train.rounding import convolutions, to_int8

_LOW, _HIGH = -128, 127
_OPERATORS = torch.ops.quantized_decomposed
_NO_OPS = (nn.Identity, nn.Dropout)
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
    """A convolution whose weights are held, and learn, in steps of their int8 grid."""

    scale: Tensor
    integers: Tensor

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        integers, scale = to_int8(conv.weight)
        self.steps = nn.Parameter(conv.weight.detach() / scale / _HIGH)  # −1…1 in every channel
        self.register_buffer("scale", scale.flatten())
        self.register_buffer("integers", integers)
        self.register_buffer("zero_points", torch.zeros(len(scale), dtype=torch.int64))
        del conv.weight
        self.conv = conv

    def settle(self) -> None:
        """Store what was learned as integers."""
        self.integers = (
            (self.steps.detach() * _HIGH).round().clamp(-_HIGH, _HIGH).to(torch.int8).contiguous()
        )

    def forward(self, x: Tensor) -> Tensor:
        if torch.compiler.is_exporting():
            weight = _OPERATORS.dequantize_per_channel(
                self.integers, self.scale, self.zero_points, 0, -_HIGH, _HIGH, torch.int8
            )
        else:
            steps = torch.fake_quantize_per_tensor_affine(self.steps, 1 / _HIGH, 0, -_HIGH, _HIGH)
            weight = steps * (_HIGH * self.scale)[:, None, None, None]
        self.conv.weight = weight
        y: Tensor = self.conv(x)
        del self.conv.weight
        return y


class _Features(nn.Module):
    """Stands in for a timm network, of which a backbone calls only `forward_features`."""

    def __init__(self, network: nn.Module, method: str) -> None:
        super().__init__()
        self.network, self.method = network, method

    def forward(self, x: Tensor) -> Tensor:
        features: Tensor = getattr(self.network, self.method)(x)
        return features

    forward_features = forward


@torch.no_grad()
def to_int8_backbone(backbone: Backbone, image: Tensor) -> Backbone:
    """A copy of a folded backbone, with grids fitted on the batch `image`."""
    backbone = copy.deepcopy(backbone)
    if any(isinstance(module, nn.Linear) for module in backbone.modules()):
        raise RecipeError("full int8 needs a purely convolutional student")
    graph = _trace(backbone.network)
    x = backbone.normalise(image)
    _equalise(graph, x)

    grids: dict[fx.Node, Grid] = {}

    def fit_grid(node: fx.Node, value: Tensor) -> None:
        users = [_module(graph, user) for user in node.users]
        # Engines fuse a ReLU into the operation before it, and round only after it.
        if not (len(users) == 1 and isinstance(users[0], nn.ReLU | nn.ReLU6)):
            grids[node] = Grid(value)

    _Watcher(graph, fit_grid).run(x)
    for node, grid in grids.items():
        graph.add_submodule(f"grid_{node.name}", grid)
        with graph.graph.inserting_after(node):
            rounded = graph.graph.call_module(f"grid_{node.name}")
        node.replace_all_uses_with(rounded)
        rounded.args = (node,)
    for name, conv in convolutions(graph).items():
        graph.set_submodule(name, Int8Conv(conv))
    graph.recompile()
    backbone.network = _Features(graph, "forward")
    return backbone


def _trace(network: nn.Module) -> fx.GraphModule:
    graph = fx.symbolic_trace(_Features(network, "forward_features"))
    for node in list(graph.graph.nodes):
        if isinstance(_module(graph, node), _NO_OPS):
            node.replace_all_uses_with(node.args[0])
            graph.graph.erase_node(node)
    graph.recompile()
    return graph


def _equalise(graph: fx.GraphModule, x: Tensor) -> None:
    """Even out the channels between two convolutions, since all must share one grid.

    A channel divided by s before a ReLU, and multiplied by s after it, gives the same function
    (Nagel et al. 2019). A depthwise convolution absorbs any s for free. Another kind pays in the
    precision of its weights, so it takes √s (Xiao et al. 2023).
    """
    peaks: dict[fx.Node, Tensor] = {}

    def record(node: fx.Node, value: Tensor) -> None:
        peaks[node] = value.abs().amax((0, 2, 3))

    _Watcher(graph, record).run(x)
    for before, between, after in _convolution_pairs(graph):
        share = (peaks[between] / peaks[between].max().clamp_min(1e-6)).clamp_min(0.02)
        depthwise = after.groups == after.in_channels == after.out_channels
        if depthwise:
            after.weight.mul_(share[:, None, None, None])
        elif after.groups == 1:
            share = share.sqrt()
            after.weight.mul_(share[:, None, None])
        else:
            continue
        before.weight.div_(share[:, None, None, None])
        if before.bias is not None:
            before.bias.div_(share)


def _convolution_pairs(graph: fx.GraphModule) -> Iterator[tuple[nn.Conv2d, fx.Node, nn.Conv2d]]:
    """Convolutions that feed only the next one, directly or through a ReLU, and what passes."""
    for node in graph.graph.nodes:
        if isinstance(after := _module(graph, node), nn.Conv2d):
            source = between = node.args[0]
            if isinstance(_module(graph, between), nn.ReLU):
                source = between.args[0]
            before = _module(graph, source)
            if isinstance(before, nn.Conv2d) and len(source.users) == len(between.users) == 1:
                yield before, between, after


def _module(graph: fx.GraphModule, node: fx.Node) -> nn.Module | None:
    return graph.get_submodule(str(node.target)) if node.op == "call_module" else None


class _Watcher(fx.Interpreter):
    """Runs a graph, showing each feature map to `watch` before anything can change it in place."""

    def __init__(self, graph: fx.GraphModule, watch: Callable[[fx.Node, Tensor], None]) -> None:
        super().__init__(graph)
        self._watch = watch

    def run_node(self, n: fx.Node) -> object:
        value = super().run_node(n)
        if isinstance(value, Tensor) and value.ndim == 4 and n.op not in ("output", "get_attr"):
            self._watch(n, value)
        return value
