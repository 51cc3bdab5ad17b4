"""Writes testdata/pyg: the answers of PyG and scikit-learn on small generated inputs.

usage: python bench/references.py testdata/pyg
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
import torch.nn.functional as F
from models import NODE_TASK, Net, fit
from safetensors.torch import save_file
from scipy.sparse import csr_matrix
from sklearn.manifold import TSNE, trustworthiness
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.explain import Explainer, GNNExplainer, PGExplainer
from torch_geometric.nn import GATConv, GCNConv, GINConv, SAGEConv
from torch_geometric.nn.models import GAT, GraphSAGE
from torch_geometric.utils import remove_self_loops, to_undirected

NODES, FEATURES, CLASSES = 48, 14, 3
HUB, BLANK, ISOLATED = 0, 5, NODES - 1
EXPLAINED = [HUB, BLANK, 9, 20, 33, 41, ISOLATED]
MODELS: dict[str, dict[str, Any]] = {
    "gcn": {"kind": "gcn"},
    "gat": {"kind": "gat"},
    "sage": {"kind": "sage"},
    "gcn-1-layer": {"kind": "gcn", "depth": 1},
    "gcn-3-layers": {"kind": "gcn", "depth": 3, "hidden": 5},
    "sage-3-layers": {"kind": "sage", "depth": 3, "hidden": 5},
    "gat-3-layers-3-heads": {"kind": "gat", "depth": 3, "hidden": 2, "heads": 3},
}
FEATURE_MASKS = {"node": "object", "feature": "common_attributes", "entry": "attributes"}


class FromZero(GNNExplainer):
    """Stock GNNExplainer without its random start."""

    def _initialize_masks(self, x: Tensor, edge_index: Tensor) -> None:
        super()._initialize_masks(x, edge_index)
        for mask in (self.edge_mask, self.node_mask):
            if mask is not None:
                mask.data.zero_()


class Chain(torch.nn.Module):
    """Layers under any names, applied in the order given."""

    def __init__(self, act: Callable[[Tensor], Tensor], **layers: torch.nn.Module):
        super().__init__()
        self.act = act
        for name, layer in layers.items():
            self.add_module(name, layer)

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        for i, layer in enumerate(self.children()):
            x = layer(self.act(x) if i else x, edge_index)
        return x


def rounded(values: Any) -> list[float]:
    return [float(f"{x:.7g}") for x in values.flatten().tolist()]


def small_graph() -> Data:
    """Has a hub, a node without features and a node without links."""
    y = torch.arange(NODES) % CLASSES
    chance = torch.where(y[:, None] == y, 0.06, 0.012)
    chance[HUB] = 0.4
    chance[ISOLATED] = chance[:, ISOLATED] = 0
    chance[BLANK, HUB] = 1
    edge_index = to_undirected(remove_self_loops(torch.bernoulli(chance).nonzero().T)[0])
    x = torch.bernoulli(torch.where(torch.arange(FEATURES) % CLASSES == y[:, None], 0.45, 0.15))
    x[BLANK] = 0
    train = torch.arange(NODES) < 24
    return Data(x=x, edge_index=edge_index, y=y, train_mask=train, val_mask=~train)


def masks(model: Net, data: Data, features: str = "", labels: str = "predicted") -> list[dict[str, Any]]:
    kind = "model" if labels == "predicted" else "phenomenon"
    explainer = Explainer(model, FromZero(epochs=200), kind, NODE_TASK, FEATURE_MASKS.get(features), "object")
    results = []
    for v in EXPLAINED:
        explanation = explainer(data.x, data.edge_index, index=v, target=data.y if labels == "true" else None)
        result = {"node": v, "features": features, "labels": labels, "edges": rounded(explanation.edge_mask)}
        results.append(result | ({"cells": rounded(explanation.node_mask)} if features else {}))
    return results


def pgexplainer(model: Net, data: Data) -> dict[str, Any]:
    """Gives a random network's masks, and its mean loss and gradient without noise at temperature 5."""
    algorithm = PGExplainer(epochs=1, lr=0.0)
    explainer = Explainer(model, algorithm, "phenomenon", NODE_TASK, edge_mask_type="object")
    target, nodes = model(data.x, data.edge_index).argmax(1), EXPLAINED[:-1]
    losses, gradients = [], []
    with patch("torch.rand_like", lambda like: torch.full_like(like, 0.5)):
        for v in nodes:
            losses.append(algorithm.train(0, model, data.x, data.edge_index, target=target, index=v))
            gradients.append(algorithm.mlp[0].weight.grad.T.clone())
    first, last = algorithm.mlp[0], algorithm.mlp[2]
    return {
        "nodes": nodes,
        "network": [rounded(w) for w in (first.weight.T, first.bias, last.weight, last.bias)],
        "loss": float(np.mean(losses)),
        "gradient": rounded(torch.stack(gradients).mean(0)),
        "masks": [rounded(explainer(data.x, data.edge_index, target=target, index=v).edge_mask) for v in nodes],
    }


def training(name: str, data: Data, out: Path) -> dict[str, Any]:
    """Gives the losses of 30 epochs without dropout, from the saved weights."""
    model = Net(features=FEATURES, classes=CLASSES, **MODELS[name]).eval()
    save_file(model.state_dict(), out / f"{name}-start.safetensors")
    optimiser, losses = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4), []
    for _ in range(30):
        optimiser.zero_grad()
        loss = F.cross_entropy(model(data.x, data.edge_index)[data.train_mask], data.y[data.train_mask])
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return {"losses": rounded(np.array(losses))}


def tsne() -> dict[str, Any]:
    random = np.random.default_rng(0)
    points = (random.normal(size=(400, 6)) + 3 * random.normal(size=(5, 6))[np.arange(400) % 5]).round(3)
    plane = TSNE(random_state=0).fit_transform(points).round(3)
    score = trustworthiness(points, plane, n_neighbors=10)
    return {"points": rounded(points), "plane": rounded(plane), "trustworthiness": score}


def gin(inputs: int, outputs: int) -> GINConv:
    linear = torch.nn.Linear
    return GINConv(torch.nn.Sequential(linear(inputs, 16), torch.nn.ReLU(), linear(16, outputs)), train_eps=True)


def user_models() -> dict[str, torch.nn.Module]:
    """Models as users write them, by the name of their file."""
    return {
        "deep.safetensors": GraphSAGE(FEATURES, 4, 12, CLASSES, act="tanh"),
        "averaged.pt": GAT(FEATURES, 6, 3, CLASSES, heads=3, act="elu"),
        "mixed.pt": Chain(
            F.gelu,
            stem=GCNConv(FEATURES, 7, bias=False),
            middle=GATConv(7, 2, heads=3),
            after=SAGEConv(6, 5, root_weight=False),
            head=SAGEConv(5, CLASSES, bias=False),
        ),
        "unordered.safetensors": Chain(
            F.leaky_relu, first=GCNConv(FEATURES, 4), then=GCNConv(4, 4), later=GCNConv(4, 4), end=GCNConv(4, CLASSES)
        ),
        "half.safetensors": Chain(F.silu, gc1=GCNConv(FEATURES, 4), gc2=GCNConv(4, CLASSES)).half(),
        "bfloat.pt": Chain(F.relu, gc1=GCNConv(FEATURES, 4), gc2=GCNConv(4, CLASSES)).bfloat16(),
        "checkpoint.pt": Chain(F.relu, conv1=GCNConv(FEATURES, 4), conv2=GCNConv(4, CLASSES)).double(),
        "gin.pt": Chain(F.relu, conv1=gin(FEATURES, 16), conv2=gin(16, CLASSES)),
    }


@torch.no_grad()
def state_dicts(data: Data, out: Path) -> dict[str, list[float]]:
    """Saves each of user_models with random weights, and gives its logits."""
    torch.manual_seed(1)
    out.mkdir(exist_ok=True)
    logits = {}
    for name, model in user_models().items():
        for weight in model.parameters():
            weight.uniform_(-0.8, 0.8)
        state = model.state_dict()
        if name.endswith(".safetensors"):
            save_file(state, out / name)
        elif name == "checkpoint.pt":
            columns = {key: value.t().contiguous().t() for key, value in state.items()}
            optimiser = torch.optim.Adam(model.parameters()).state_dict()
            torch.save({"epoch": 7, "model": columns, "optimiser": optimiser}, out / name, pickle_protocol=4)
        else:
            torch.save(state, out / name)
        logits[name] = rounded(model.float().eval()(data.x, data.edge_index))
    torch.save(torch.nn.Linear(1, 1), out / "whole-model.pt")
    torch.save(torch.nn.BatchNorm1d(1).state_dict(), out / "batch-norm.pt")
    torch.save({"weight": torch.ones(1)}, out / "legacy.pt", _use_new_zipfile_serialization=False)
    return logits


def archives(data: Data, out: Path) -> None:
    """Saves the graph as Nettack does, and as plain arrays of unusual types."""
    x, edges, y = data.x.ne(0).numpy(), data.edge_index.numpy(), data.y.numpy()
    train = np.arange(NODES) < 24
    parts: dict[str, Any] = {}
    adjacency = csr_matrix((np.ones(edges.shape[1]), tuple(edges)), (NODES, NODES))
    for name, matrix in {"adj": adjacency, "attr": csr_matrix(x.astype("f4"))}.items():
        parts |= {f"{name}_{part}": getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}
    np.savez_compressed(out / "nettack.npz", **parts, labels=y, idx_to_node=np.array({0: "a"}))
    np.savez_compressed(out / "pyg.npz", edge_index=edges, x=x, y=y, train_mask=train, test_mask=~train)
    np.savez_compressed(
        out / "unusual.npz",
        edges=edges.T.astype(">u2"),
        node_features=np.asfortranarray(x.astype("f2")),
        node_labels=np.eye(CLASSES)[y],
        class_names=np.array(["α", "b", "c"]),
        train_masks=np.stack([train, ~train]),
        idx_test=np.flatnonzero(~train),
    )


def main(out: Path) -> None:
    def write(name: str, value: Any) -> None:
        (out / f"{name}.json").write_text(json.dumps(value, separators=(",", ":")) + "\n")

    torch.manual_seed(0)
    data = small_graph()
    write("graph", {"edges": data.edge_index.T.tolist(), "features": data.x.int().tolist(), "labels": data.y.tolist()})
    data.x = F.normalize(data.x, p=1)
    for name, options in MODELS.items():
        model = fit(Net(features=FEATURES, classes=CLASSES, **options), data)
        save_file(model.state_dict(), out / f"{name}.safetensors")
        answers: dict[str, Any] = {"logits": rounded(model(data.x, data.edge_index))}
        if name == "gcn":
            strength = torch.rand(data.num_edges)
            soft = model(data.x, data.edge_index, edge_weight=strength)
            answers |= {"strength": rounded(strength), "soft": rounded(soft)}
        answers["masks"] = []
        if "depth" not in options:
            # GNNExplainer leaves the layers in a state that cuts PGExplainer's gradient, so that goes first.
            answers |= training(name, data, out) | {"pgexplainer": pgexplainer(model, data)}
            answers["masks"] += masks(model, data, labels="true")
            answers["masks"] += [mask for kind in FEATURE_MASKS for mask in masks(model, data, kind)]
        answers["masks"] += masks(model, data)
        write(name, answers)
    write("tsne", tsne())
    write("own", state_dicts(data, out / "own"))
    archives(data, out / "own")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
