"""A network as a graph of operations that can be watched and rewritten."""

from collections.abc import Callable

from torch import Tensor, fx, nn

Watch = Callable[[fx.Node, Tensor], None]


class Features(nn.Module):
    """Stands in for a timm network, of which a backbone calls only `forward_features`."""

    def __init__(self, network: nn.Module, method: str) -> None:
        super().__init__()
        self.network, self.method = network, method

    def forward(self, x: Tensor) -> Tensor:
        features: Tensor = getattr(self.network, self.method)(x)
        return features

    forward_features = forward


def trace(network: nn.Module) -> fx.GraphModule:
    """The graph of a timm network's `forward_features`, without the steps that do nothing."""
    graph = fx.symbolic_trace(Features(network, "forward_features"))
    for node in list(graph.graph.nodes):
        if isinstance(module_at(graph, node), nn.Identity | nn.Dropout):
            node.replace_all_uses_with(node.args[0])
            graph.graph.erase_node(node)
    graph.recompile()
    return graph


def module_at(graph: fx.GraphModule, node: fx.Node) -> nn.Module | None:
    return graph.get_submodule(str(node.target)) if node.op == "call_module" else None


def watch_stored_maps(graph: fx.GraphModule, x: Tensor, watch: Watch) -> None:
    """Run the graph, showing `watch` each feature map that an engine would store.

    That is all but the input of a ReLU, which engines fuse into the operation before it.
    """

    class Watcher(fx.Interpreter):
        def run_node(self, n: fx.Node) -> object:
            value = super().run_node(n)
            users = [module_at(graph, user) for user in n.users]
            fused = len(users) == 1 and isinstance(users[0], nn.ReLU | nn.ReLU6)
            is_map = isinstance(value, Tensor) and value.ndim == 4
            if is_map and not fused and n.op not in ("output", "get_attr"):
                watch(n, value)
            return value

    Watcher(graph).run(x)
