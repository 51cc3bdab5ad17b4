"""Models as PyG's users write them. As a program, it trains one for a request and exports it."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import torch
import torch.nn.functional as F
import torch_geometric.nn as G
from models import NODE_TASK, Case, Steps, load_arrays
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.explain import Explainer, GNNExplainer

WIDTH, ATTRIBUTES = 16, 3
Layer = Callable[[int, int], nn.Module]


class Plain(nn.Module):
    """Layers that pass messages, and other modules, one after the other."""

    def __init__(self, *steps: nn.Module):
        super().__init__()
        self.steps = nn.ModuleList(steps)

    def run(self, x: Tensor, *edges: Tensor) -> Tensor:
        for step in self.steps:
            x = step(x, *edges) if isinstance(step, (G.MessagePassing, Skip)) else step(x)
        return x

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return self.run(x, edge_index)


class Skip(Plain):
    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        return x + self.run(x, edge_index)


class Weighted(Plain):
    def forward(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor) -> Tensor:  # type: ignore[override]
        return self.run(x, edge_index, edge_weight)


class Attributed(Plain):
    def forward(self, x: Tensor, edge_index: Tensor, edge_attr: Tensor) -> Tensor:  # type: ignore[override]
        return self.run(x, edge_index, edge_attr)


def build(style: str, features: int, classes: int) -> nn.Module:
    def two(layer: Layer) -> list[nn.Module]:
        return [layer(features, WIDTH), nn.ReLU(), layer(WIDTH, classes)]

    def with_head(layer: Layer) -> list[nn.Module]:
        return [layer(features, WIDTH), nn.ELU(), layer(WIDTH, WIDTH), nn.Linear(WIDTH, classes)]

    def three(layer: Layer, width: int) -> nn.Module:
        blocks = [[layer(inputs, width), nn.BatchNorm1d(width), nn.ReLU()] for inputs in (features, width, width)]
        return Plain(*(step for block in blocks for step in block), nn.Linear(width, classes))

    def residual() -> nn.Module:
        first = Skip(G.SAGEConv(WIDTH, WIDTH), G.BatchNorm(WIDTH), nn.GELU())
        second = Skip(G.GCNConv(WIDTH, WIDTH), nn.LayerNorm(WIDTH), nn.GELU())
        return Plain(nn.Linear(features, WIDTH), first, second, nn.Linear(WIDTH, classes))

    styles: dict[str, Callable[[], nn.Module]] = {
        "gcn-weighted": lambda: Weighted(*two(G.GCNConv)),
        "graphconv-weighted": lambda: Weighted(*two(G.GraphConv)),
        "sage-max": lambda: Plain(*two(lambda a, b: G.SAGEConv(a, b, aggr="max"))),
        "gatv2-attributes": lambda: Attributed(*with_head(lambda a, b: G.GATv2Conv(a, b // 4, 4, edge_dim=ATTRIBUTES))),
        "transformer": lambda: Attributed(
            *with_head(lambda a, b: G.TransformerConv(a, b // 2, 2, edge_dim=ATTRIBUTES))
        ),
        "gin": lambda: Plain(*two(lambda a, b: G.GINConv(G.MLP([a, WIDTH, b]), train_eps=True))),
        "residual": residual,
        "sgc": lambda: Plain(G.SGConv(features, classes, K=2)),
        "sage-3-jk": lambda: G.GraphSAGE(features, WIDTH, 3, classes, norm="batch_norm", jk="cat"),
        "gcn-3x16": lambda: three(G.GCNConv, 16),
        "gcn-3x64": lambda: three(G.GCNConv, 64),
        "gcn-3x256": lambda: three(G.GCNConv, 256),
        "gat-3x64": lambda: three(lambda a, b: G.GATConv(a, b // 8, 8), 64),
        "cheb": lambda: Plain(*two(lambda a, b: G.ChebConv(a, b, K=3))),
        "appnp": lambda: Plain(G.MLP([features, WIDTH, classes]), G.APPNP(10, 0.1)),
    }
    return styles[style]()


def edge_data(model: nn.Module, data: Data) -> dict[str, Tensor]:
    """Draws the weights or the attributes that the model takes, since the graphs have none."""
    random = torch.Generator().manual_seed(0)
    if isinstance(model, Weighted):
        return {"edge_weight": torch.rand(data.num_edges, generator=random, device="cpu") + 0.1}
    if isinstance(model, Attributed):
        return {"edge_attr": torch.randn(data.num_edges, ATTRIBUTES, generator=random, device="cpu")}
    return {}


def export(request: dict[str, str]) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "python"))
    import gnnprobe

    torch.manual_seed(0)
    data = load_arrays(request["Input"])
    model = build(request["Model"], data.num_features, int(data.y.max()) + 1)
    carried, optimiser = edge_data(model, data), torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    for _ in range(30):
        optimiser.zero_grad()
        logits = model(data.x, data.edge_index, **carried)
        F.cross_entropy(logits[data.train_mask], data.y[data.train_mask]).backward()
        optimiser.step()
    gnnprobe.export(model, data.update(carried), request["Export"])
    torch.save(model.state_dict(), Path(request["Export"]) / "state.pt")


def every_node(case: Case) -> Steps:
    """Takes the first epochs of one node as a guide: each is a pass over the whole graph."""
    data, epochs = case.data, 10
    model = build(case.kind, data.num_features, int(data.y.max()) + 1).eval().requires_grad_(False)
    model.load_state_dict(torch.load(Path(case.export) / "state.pt"))
    carried = {name: values.to(case.device) for name, values in edge_data(model, data).items()}
    algorithm, classes = GNNExplainer(epochs), model(data.x, data.edge_index, **carried).argmax(1)
    explainer = Explainer(model, algorithm, "phenomenon", NODE_TASK, edge_mask_type="object")
    yield data.num_nodes * 200 // epochs
    while True:
        explainer(data.x, data.edge_index, target=classes, index=10, **carried)
        yield 0


if __name__ == "__main__":
    export(json.loads(sys.argv[1]))
