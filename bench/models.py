"""The models in PyTorch Geometric, under the weight names that gnnprobe uses."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from safetensors import safe_open
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.io import read_planetoid_data
from torch_geometric.nn import GATConv, GCNConv, SAGEConv
from torch_geometric.utils import index_to_mask, to_undirected

# A timed task yields its number of steps, and then anything after each of them.
Steps = Iterator[int]

NODE_TASK = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}


class Net(torch.nn.Module):
    """A stack of one kind of layer, named conv1, conv2 and so on."""

    def __init__(self, kind: str, features: int, classes: int, depth: int = 2, hidden: int = 16, heads: int = 1):
        super().__init__()
        self.dropout = 0.6 if kind == "gat" else 0.5
        self.act = F.elu if kind == "gat" else F.relu
        widths = [features] + [hidden * heads] * (depth - 1) + [classes]
        for i in range(depth):
            if kind == "gat":
                own = heads if i < depth - 1 else 1
                layer = GATConv(widths[i], widths[i + 1] // own, heads=own, dropout=self.dropout)
            else:
                layer = {"gcn": GCNConv, "sage": SAGEConv}[kind](widths[i], widths[i + 1])
            self.add_module(f"conv{i + 1}", layer)

    def forward(self, x: Tensor, edge_index: Tensor, **edge_options: Tensor) -> Tensor:
        for i, layer in enumerate(self.children()):
            x = F.dropout(self.act(x) if i else x, self.dropout, self.training)
            x = layer(x, edge_index, **edge_options)
        return x


def load_model(path: str) -> tuple[str, Net]:
    """Reads a file that gnnprobe wrote, and returns its kind and the model."""
    with safe_open(path, "pt") as file:
        info = json.loads(file.metadata()["gnnprobe"])
        state = {name: file.get_tensor(name) for name in file.keys()}
    options = info["model"]
    model = Net(
        options["kind"], info["features"], info["classes"], options["depth"], options["hidden"], options.get("heads", 1)
    )
    model.load_state_dict(state)
    return options["kind"], model.eval()


def load_planetoid(name: str) -> Data:
    """Reads a graph from GNNPROBE_DATA, with its features normalised by the row."""
    data = read_planetoid_data(str(Path(os.environ["GNNPROBE_DATA"]) / "planetoid"), name)
    data.x = F.normalize(data.x, p=1)
    return data


def load_arrays(path: str) -> Data:
    """Reads a graph that the benchmark wrote."""
    arrays = {name: torch.from_numpy(array) for name, array in np.load(path).items()}
    masks = {f"{part}_mask": index_to_mask(arrays[part], len(arrays["y"])) for part in ("train", "val", "test")}
    return Data(arrays["x"], to_undirected(arrays["links"].view(-1, 2).T), y=arrays["y"], **masks)


class Case:
    """A request of the benchmark, with its graph and its model loaded."""

    def __init__(self, request: dict[str, str]):
        self.task, self.peer, self.name, self.input = (request[key] for key in ("Task", "Peer", "Data", "Input"))
        self.note, self.result = "", torch.zeros(0)
        device = "cpu" if self.task == "load" else request["Device"]
        if self.input.endswith(".npz"):
            self.data = load_arrays(self.input).to(device)
        self.kind, self.export = request["Model"], request["Export"]
        if request["Weights"]:
            self.kind, model = load_model(request["Weights"])
            self.model = model.to(device)
        if device != "cpu":
            torch.set_default_device(device)
        self.device = device


def epochs(model: Net, data: Data, count: int) -> Iterator[int]:
    """Trains as gnnprobe does, keeping the weights of the lowest validation loss."""
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    lowest, best = float("inf"), {}
    for epoch in range(count):
        optimiser.zero_grad()
        F.cross_entropy(model.train()(data.x, data.edge_index)[data.train_mask], data.y[data.train_mask]).backward()
        optimiser.step()
        with torch.no_grad():
            loss = F.cross_entropy(model.eval()(data.x, data.edge_index)[data.val_mask], data.y[data.val_mask]).item()
        if loss < lowest:
            lowest, best = loss, {name: value.clone() for name, value in model.state_dict().items()}
        yield epoch
    model.load_state_dict(best)


def fit(model: Net, data: Data, count: int = 200) -> Net:
    list(epochs(model, data, count))
    return model
