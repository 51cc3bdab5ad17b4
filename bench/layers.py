"""Writes testdata/pyg/layers.json: PyG's answers for each layer and option, on a small awkward graph.

usage: python bench/layers.py testdata/pyg

internal/fixtures/layers.go builds the same models under the same names.
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
import torch_geometric.nn as pyg
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.explain.algorithm.utils import set_masks

NODES, FEATURES, ATTRIBUTES, HIDDEN, CLASSES = 14, 5, 3, 6, 4
KINDS = 3  # of nodes and of edges, in the last column of each


def awkward_graph() -> Data:
    """Is directed, with repeats and self-loops, a node that only sends, one that only receives, and one alone."""
    sender, receiver = NODES - 3, NODES - 2
    fixed = [[1, 2], [1, 2], [2, 1], [3, 3], [3, 3], [4, 4], [sender, 0], [sender, 5], [0, receiver]]
    edges = torch.cat([torch.randint(sender, (2, 30)), torch.tensor(fixed).T], dim=1)
    count = edges.shape[1]

    def columns(rows: int, width: int) -> Tensor:
        return torch.cat([torch.randn(rows, width - 1), torch.randint(KINDS, (rows, 1))], dim=1).round(decimals=2)

    return Data(
        x=columns(NODES, FEATURES),
        edge_index=edges[:, torch.randperm(count)],
        edge_weight=(torch.rand(count) + 0.2).round(decimals=2),
        edge_attr=columns(count, ATTRIBUTES),
        y=torch.arange(NODES) % CLASSES,
        mask=(torch.rand(count) * (torch.rand(count) > 0.15)).round(decimals=2),
    )


class Two(nn.Module):
    """Two layers, which are given the named attribute of the data, and further arguments."""

    def __init__(self, layer: Callable[[int, int], nn.Module], takes: str = "", **arguments: Any):
        super().__init__()
        self.conv1, self.conv2 = layer(FEATURES, HIDDEN), layer(HIDDEN, CLASSES)
        self.takes, self.arguments = takes, arguments

    def forward(self, data: Data) -> Tensor:
        arguments = self.arguments | ({self.takes: data[self.takes]} if self.takes else {})
        return self.conv2(self.conv1(data.x, data.edge_index, **arguments).tanh(), data.edge_index, **arguments)


class Propagated(nn.Module):
    """APPNP, and then a linear layer."""

    def __init__(self, inputs: int, outputs: int, **options: Any):
        super().__init__()
        self.spread, self.lin = pyg.APPNP(3, 0.2, **options), nn.Linear(inputs, outputs)

    def forward(self, x: Tensor, edge_index: Tensor, **arguments: Tensor) -> Tensor:
        return self.lin(self.spread(x, edge_index, **arguments))


class Encoded(nn.Module):
    """Has every layer on rows, both on nodes and on edges."""

    def __init__(self) -> None:
        super().__init__()
        self.node_kind, self.edge_kind = nn.Embedding(KINDS, HIDDEN), nn.Embedding(KINDS, HIDDEN)
        self.node_lin, self.edge_lin = nn.Linear(FEATURES, HIDDEN, bias=False), nn.Linear(ATTRIBUTES, HIDDEN)
        self.node_batch, self.edge_batch = nn.BatchNorm1d(HIDDEN, eps=0.1), nn.BatchNorm1d(HIDDEN, affine=False)
        self.node_layer, self.edge_layer = pyg.LayerNorm(HIDDEN, mode="node"), nn.LayerNorm(HIDDEN, 0.1, bias=False)
        self.conv = pyg.GINEConv(nn.LayerNorm(HIDDEN, elementwise_affine=False))
        self.gate, self.head = nn.Linear(HIDDEN, 1), pyg.GraphConv(HIDDEN, CLASSES)

    def forward(self, data: Data) -> Tensor:
        x = self.node_kind(data.x[:, -1].long()) + self.node_lin(data.x)
        e = self.edge_kind(data.edge_attr[:, -1].long()) + self.edge_lin(data.edge_attr)
        x, e = self.node_layer(self.node_batch(x)), self.edge_layer(self.edge_batch(e))
        return self.head(self.conv(x, data.edge_index, e), data.edge_index, self.gate(e).sigmoid())


def attention(layer: type[nn.Module], paired: bool = False, **options: Any) -> Two:
    def sized(inputs: int, outputs: int) -> nn.Module:
        shared_by = options.get("heads", 1) if options.get("concat", True) else 1
        return layer((inputs, inputs) if paired else inputs, outputs // shared_by, **options)

    return Two(sized, "edge_attr" if "edge_dim" in options else "")


def gin(layer: type[nn.Module], **options: Any) -> Two:
    def sized(inputs: int, outputs: int) -> nn.Module:
        parts = nn.Linear(inputs, HIDDEN), nn.BatchNorm1d(HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs)
        return layer(nn.Sequential(*parts), **options)

    return Two(sized, "edge_attr" if "edge_dim" in options else "")


def plain(layer: Callable[..., nn.Module], **options: Any) -> Two:
    return Two(partial(layer, **options))


def weighted(layer: Callable[..., nn.Module], **options: Any) -> Two:
    return Two(partial(layer, **options), "edge_weight")


def models() -> dict[str, nn.Module]:
    edges: dict[str, Any] = {"edge_dim": ATTRIBUTES, "heads": 2}
    cases: dict[str, nn.Module] = {
        "gcn": plain(pyg.GCNConv),
        "gcn improved": plain(pyg.GCNConv, improved=True),
        "gcn no loops, no bias": plain(pyg.GCNConv, add_self_loops=False, bias=False),
        "gcn unnormalised": plain(pyg.GCNConv, normalize=False),
        "gcn weighted": weighted(pyg.GCNConv),
        "gcn weighted, improved": weighted(pyg.GCNConv, improved=True),
        "gcn weighted, no loops": weighted(pyg.GCNConv, add_self_loops=False),
        "gcn weighted, unnormalised": weighted(pyg.GCNConv, normalize=False),
        "sgc": plain(pyg.SGConv),
        "sgc weighted": weighted(pyg.SGConv, K=2),
        "sgc no loops, no bias": plain(pyg.SGConv, K=2, add_self_loops=False, bias=False),
        "appnp": plain(Propagated),
        "appnp weighted, no loops": weighted(Propagated, add_self_loops=False),
        "appnp unnormalised": weighted(Propagated, normalize=False),
        "cheb": plain(pyg.ChebConv, K=3),
        "cheb two terms, no bias": plain(pyg.ChebConv, K=2, bias=False),
        "cheb weighted": weighted(pyg.ChebConv, K=4),
        "cheb random walk": weighted(pyg.ChebConv, K=3, normalization="rw"),
        "cheb lambda": Two(partial(pyg.ChebConv, K=3), lambda_max=3.0),
        "cheb plain": Two(partial(pyg.ChebConv, K=3, normalization=None), "edge_weight", lambda_max=9.0),
        "sage": plain(pyg.SAGEConv),
        "sage sum, no root": plain(pyg.SAGEConv, aggr="sum", root_weight=False),
        "sage max": plain(pyg.SAGEConv, aggr="max"),
        "sage normalised, no bias": plain(pyg.SAGEConv, normalize=True, bias=False, root_weight=False),
        "sage projected": plain(pyg.SAGEConv, project=True, aggr="max"),
        "graphconv": plain(pyg.GraphConv, bias=False),
        "graphconv weighted": weighted(pyg.GraphConv),
        "graphconv mean": weighted(pyg.GraphConv, aggr="mean"),
        "graphconv max": weighted(pyg.GraphConv, aggr="max"),
        "gin": gin(pyg.GINConv),
        "gin mean": gin(pyg.GINConv, train_eps=True, aggr="mean"),
        "gin max": gin(pyg.GINConv, eps=0.3, aggr="max"),
        "gine": gin(pyg.GINEConv, edge_dim=ATTRIBUTES, train_eps=True),
        "gine mean": gin(pyg.GINEConv, edge_dim=ATTRIBUTES, aggr="mean"),
        "gat paired": attention(pyg.GATConv, paired=True, heads=2),
        "gatv2 shared": attention(pyg.GATv2Conv, share_weights=True, heads=2),
        "transformer": attention(pyg.TransformerConv),
        "transformer attributes": attention(pyg.TransformerConv, **edges),
        "transformer beta, averaged": attention(pyg.TransformerConv, beta=True, concat=False, **edges),
        "transformer no root, no bias": attention(pyg.TransformerConv, heads=2, root_weight=False, bias=False),
        "encoded": Encoded(),
    }
    for name, layer in {"gat": pyg.GATConv, "gatv2": pyg.GATv2Conv}.items():
        cases |= {
            name: attention(layer),
            f"{name} averaged, residual": attention(layer, heads=3, concat=False, residual=True),
            f"{name} slope, no loops, no bias": attention(layer, negative_slope=1.5, add_self_loops=False, bias=False),
            f"{name} attributes": attention(layer, **edges),
            f"{name} attributes, no loops": attention(layer, add_self_loops=False, **edges),
            f"{name} fill sum": attention(layer, fill_value="add", **edges),
            f"{name} fill max": attention(layer, fill_value="max", **edges),
            f"{name} fill number": attention(layer, fill_value=0.7, **edges),
        }
    return cases


@torch.no_grad()
def randomised(model: nn.Module) -> nn.Module:
    for name, weight in model.state_dict().items():
        if weight.is_floating_point():
            low, high = (0.5, 1.5) if name.endswith("running_var") else (-0.8, 0.8)
            weight.uniform_(low, high).round_(decimals=2)
    return model.eval()


def rounded(values: Tensor) -> list[float]:
    return values.flatten().double().round(decimals=6).tolist()


def state(model: nn.Module) -> dict[str, Any]:
    weights = {name: w for name, w in model.state_dict().items() if w.is_floating_point()}
    return {name: {"dims": list(w.shape), "data": rounded(w)} for name, w in weights.items()}


@torch.no_grad()
def answers(model: nn.Module, data: Data) -> dict[str, Any]:
    result = {"weights": state(model), "output": rounded(model(data))}
    set_masks(model, data.mask, data.edge_index, apply_sigmoid=False)
    return result | {"masked": rounded(model(data))}


def training(model: nn.Module, data: Data) -> dict[str, Any]:
    """Gives the losses of 20 epochs on the first five nodes, and the weights before and after."""
    start, losses = state(model), []
    optimiser = torch.optim.Adam(model.train().parameters(), lr=0.01, weight_decay=0.01)
    for _ in range(20):
        optimiser.zero_grad()
        loss = F.cross_entropy(model(data)[:5], data.y[:5])
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return {"start": start, "losses": rounded(torch.tensor(losses)), "end": state(model)}


def main(out: Path) -> None:
    torch.manual_seed(0)
    data = awkward_graph()
    graph = {
        "edges": data.edge_index.T.tolist(),
        "features": [rounded(row) for row in data.x],
        "weights": rounded(data.edge_weight),
        "attributes": [rounded(row) for row in data.edge_attr],
        "labels": data.y.tolist(),
        "mask": rounded(data.mask),
    }
    cases = {name: answers(randomised(model), data) for name, model in models().items()}
    trainings = {name: training(randomised(models()[name]), data) for name in ("gin", "encoded")}
    file = {"graph": graph, "cases": cases, "training": trainings}
    (out / "layers.json").write_text(json.dumps(file, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
