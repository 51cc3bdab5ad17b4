"""Writes testdata/pyg/saved*: state dicts as users and PyG's versions save them, with PyG's logits.

usage: python bench/state_dicts.py testdata/pyg
"""

import argparse
import collections
import json
import pathlib
import sys
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.nn import GATConv, GCNConv, SAGEConv

FEATURES, CLASSES = 14, 3
State = dict[str, Any]


def stack(**layers: torch.nn.Module) -> torch.nn.ModuleDict:
    net = torch.nn.ModuleDict(layers).requires_grad_(False)
    for weight in net.parameters():
        weight.uniform_(-0.5, 0.5)
    return net


def logits(net: torch.nn.ModuleDict, x: Tensor, edges: Tensor) -> list[float]:
    """A single output z is listed as 0 and z."""
    for i, layer in enumerate(net.values()):
        x = layer(x.tanh() if i else x, edges)
    if x.shape[1] == 1:
        x = torch.cat([torch.zeros_like(x), x], dim=1)
    return [round(z, 5) for z in x.flatten().tolist()]


def as_earlier(net: torch.nn.ModuleDict, gat: dict[str, list[str]]) -> State:
    """The weights of PyG 1's GCNConv, and of a GATConv that has the given names for each of today's."""
    state = {}
    for key, weight in net.state_dict().items():
        layer, own = key.split(".", 1)
        if isinstance(net[layer], GCNConv) and own == "lin.weight":
            state[f"{layer}.weight"] = weight.t().contiguous()
        else:
            state |= {f"{layer}.{name}": weight for name in gat.get(own, [own])}
    return state


def with_extras(state: State) -> State:
    return {
        "run": {"weights": state, "arguments": argparse.Namespace(rate=0.01, folder=pathlib.PurePosixPath("runs"))},
        "score": np.float64(0.8),
        "confusion": np.eye(3),
        "history": collections.defaultdict(list, loss=[np.float32(1)]),
        "recent": collections.deque([1, 2]),
        "metrics": {"accuracy": torch.tensor(0.8)},
        "masks": {"train": torch.ones(4, dtype=torch.bool)},
        "others": [{1, 2}, b"bytes", torch.device("cpu"), torch.float32, torch.eye(2).to_sparse(), GCNConv(2, 2)],
    }


def files() -> dict[str, tuple[torch.nn.ModuleDict, Any]]:
    """Each file's model, and what is saved for it."""
    pyg1 = {"lin.weight": ["lin_l.weight", "lin_r.weight"], "att_src": ["att_l"], "att_dst": ["att_r"]}
    square = stack(conv1=GCNConv(FEATURES, 4), conv2=GCNConv(4, 4), conv3=GCNConv(4, CLASSES, bias=False))
    mixed = stack(a=GCNConv(FEATURES, 5), b=GATConv(5, 2, heads=3), c=SAGEConv(6, CLASSES))
    gat = stack(conv1=GATConv(FEATURES, 2, heads=2), conv2=GATConv(4, CLASSES))
    unused = {f"{layer}.lin_dst.weight": torch.nn.UninitializedParameter() for layer in gat}
    plain = {
        "paired": stack(a=GATConv((FEATURES, FEATURES), 3, heads=2), b=GATConv((6, 6), CLASSES, heads=2, concat=False)),
        "single-gcn": stack(conv1=GCNConv(FEATURES, 4), conv2=GCNConv(4, 1)),
        "single-gat": stack(conv1=SAGEConv(FEATURES, 4), conv2=GATConv(4, 1, heads=2, concat=False)),
    }
    for layer in plain["single-gcn"].values():
        layer.bias.zero_()  # so that it predicts both classes
    return {name: (net, net.state_dict()) for name, net in plain.items()} | {
        "pyg1-square": (square, as_earlier(square, pyg1)),
        "pyg1-mixed": (mixed, as_earlier(mixed, pyg1)),
        "pyg2-lazy": (gat, as_earlier(gat, {"lin.weight": ["lin_src.weight"]}) | unused),
        "extras": (gat, with_extras(gat.state_dict())),
        "tuple": (gat, (gat.state_dict(), np.int64(7))),
    }


def changes_seen(x: Tensor, edges: Tensor) -> dict[str, dict[str, bool]]:
    """Whether each kind of layer gives other logits on a graph that needs each kind of cleaning."""
    seen: dict[str, dict[str, bool]] = {}
    for kind, conv in {"gcn": GCNConv, "gat": GATConv, "sage": SAGEConv}.items():
        layer, weights = conv(FEATURES, CLASSES), torch.rand(edges.shape[1])
        changed = {
            "mirrored": layer(x, edges[:, 1:]),
            "repeats": layer(x, torch.cat([edges, edges[:, :1]], dim=1)),
            "self-loops": layer(x, torch.cat([edges, torch.tensor([[1, 1, 2], [1, 1, 2]])], dim=1)),
            "weights": layer(x, edges) if kind == "sage" else layer(x, edges, weights),  # SAGEConv takes none
        }
        seen[kind] = {name: not torch.allclose(z, layer(x, edges), atol=1e-6) for name, z in changed.items()}
    return seen


def main(out: pathlib.Path) -> None:
    torch.manual_seed(0)
    graph = json.loads((out / "graph.json").read_text())
    x, edges = torch.tensor(graph["features"]).float(), torch.tensor(graph["edges"]).T
    (out / "saved").mkdir(exist_ok=True)
    answers = {}
    for name, (net, saved) in files().items():
        torch.save(saved, out / "saved" / f"{name}.pt")
        answers[name] = logits(net, x, edges)
    text = json.dumps({"logits": answers, "sees": changes_seen(x, edges)}, separators=(",", ":"))
    (out / "saved.json").write_text(text + "\n")


if __name__ == "__main__":
    main(pathlib.Path(sys.argv[1]))
