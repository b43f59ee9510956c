"""Evening out a feature map's channels, since in int8 they must all share one grid."""

import operator
from collections.abc import Iterator

import torch
from scipy.cluster.hierarchy import DisjointSet
from torch import Tensor, fx, nn

from pocketderm_train.traced import module_at, watch_stored_maps

_LEAST_SHARE = 0.02  # a channel that is silent on the sample may not be so on every photo


@torch.no_grad()
def equalise(graph: fx.GraphModule, x: Tensor) -> None:
    """Rescale weights in place, by the ranges seen on the batch `x`. The function is unchanged.

    A channel may be divided by s where it is made and multiplied by s where it is used, if only
    ReLUs and sums lie between (Nagel et al. 2019). A depthwise convolution absorbs any s for free.
    Another kind pays in the precision of its weights, so it takes √s (Xiao et al. 2023).
    """
    peaks: dict[fx.Node, Tensor] = {}
    watch_stored_maps(
        graph, x, lambda node, value: peaks.update({node: value.abs().amax((0, 2, 3))})
    )
    for stream, makers, users in _streams(graph):
        peak = torch.stack([peaks[node] for node in stream if node in peaks]).amax(0)
        share = (peak / peak.max().clamp_min(1e-6)).clamp_min(_LEAST_SHARE)
        if not all(map(_is_depthwise, users)):
            share = share.sqrt()
        for conv in makers:
            conv.weight.div_(share[:, None, None, None])
            if conv.bias is not None:
                conv.bias.div_(share)
        for conv in users:
            conv.weight.mul_(
                share.view(-1, 1, 1, 1) if _is_depthwise(conv) else share.view(-1, 1, 1)
            )


def _streams(
    graph: fx.GraphModule,
) -> Iterator[tuple[set[fx.Node], list[nn.Conv2d], list[nn.Conv2d]]]:
    """Maps joined by ReLUs and sums, with the convolutions that alone make and use them."""
    nodes = list(graph.graph.nodes)
    convs = {node: m for node in nodes if isinstance(m := module_at(graph, node), nn.Conv2d)}
    links = {
        node
        for node in nodes
        if isinstance(module_at(graph, node), nn.ReLU)
        or (node.target is operator.add and len(node.all_input_nodes) == 2)
    }
    joined = DisjointSet(nodes)
    for link in filter(links.__contains__, nodes):
        for source in link.all_input_nodes:
            joined.merge(link, source)
    for stream in joined.subsets():
        makers = stream - links
        users = {user for node in stream for user in node.users} - links
        if makers | users <= convs.keys() and all(
            convs[user].groups == 1 or _is_depthwise(convs[user]) for user in users
        ):
            yield stream, [convs[node] for node in makers], [convs[node] for node in users]


def _is_depthwise(conv: nn.Conv2d) -> bool:
    return conv.groups == conv.in_channels == conv.out_channels
