"""Lays the attributes that a model reads side by side, as the program's features, weights and attributes."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch_geometric.data import Data

from ._errors import ExportError
from ._merging import NODE_IDS

_EXACT = 2**24  # a float32 holds every whole number up to this


def row_kinds(attributes: dict[str, Any]) -> dict[str, str]:
    """Says which attributes have a row for each of the "nodes", and which for each of the "edges"."""
    nodes, edges = attributes["num_nodes"], attributes["edge_index"].size(1)
    kinds = {}
    for name, value in attributes.items():
        if isinstance(value, Tensor) and value.dim() > 0 and name not in ("edge_index", "adj_t"):
            if len(value) == edges and (nodes != edges or "edge" in name):
                kinds[name] = "edges"
            elif len(value) == nodes:
                kinds[name] = "nodes"
    return kinds


@dataclass
class Columns:
    """The names of the attributes that make up each array of graph.npz."""

    x: list[str]
    edge_weight: list[str]
    edge_attr: list[str]

    @classmethod
    def of(cls, names: list[str], attributes: dict[str, Any]) -> "Columns":
        kinds = row_kinds(attributes) | {NODE_IDS: "nodes"}
        for name in names:
            if name not in kinds and name != "edge_index":
                raise ExportError(f"the model reads {name}, which has no row for each node or for each edge")
        x = sorted({name for name in names if kinds.get(name) == "nodes"}, key=lambda name: (name != "x", name))
        on_edges = sorted({name for name in names if kinds.get(name) == "edges"})
        # Any one number for each edge may be what a layer takes as its weight.
        single = [name for name in on_edges if attributes[name].shape[1:].numel() == 1]
        weight = ["edge_weight"] if "edge_weight" in single else single[:1]
        return cls(x, weight, [name for name in on_edges if [name] != weight or name != "edge_weight"])

    def arrays(self, attributes: dict[str, Any]) -> dict[str, Tensor]:
        """Returns a graph's arrays. Where nodes are known by their ids alone, there is no x."""
        attributes = attributes | {NODE_IDS: torch.arange(attributes["num_nodes"])}
        arrays = {"edge_index": attributes["edge_index"].long()}
        if not self.x:
            arrays["x"] = torch.ones(attributes["num_nodes"], 1)
        for array, names in vars(self).items():
            if names and names != [NODE_IDS]:
                arrays[array] = torch.cat([_matrix(name, attributes[name]) for name in names], dim=1)
        if "edge_weight" in arrays:
            arrays["edge_weight"] = arrays["edge_weight"].flatten()
        return arrays

    def on_edges(self, arrays: dict[str, Tensor], like: Data) -> dict[str, Tensor]:
        """Undoes arrays for the edges: returns their attributes, in the shapes and types of like's."""
        attributes = {}
        for array in ("edge_weight", "edge_attr"):
            if array in arrays:
                names = getattr(self, array)
                widths = [like[name].shape[1:].numel() for name in names]
                for name, part in zip(names, arrays[array].view(-1, sum(widths)).split(widths, dim=1), strict=True):
                    attributes[name] = part.reshape(-1, *like[name].shape[1:]).to(like[name])
        return attributes


def _matrix(name: str, value: Tensor) -> Tensor:
    if not value.is_floating_point() and (value.long().abs() > _EXACT).any():
        raise ExportError(f"{name} has whole numbers above {_EXACT}, which gnnprobe cannot hold exactly")
    return value.float().reshape(len(value), value.shape[1:].numel())
