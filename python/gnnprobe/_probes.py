"""Small random graphs, and PyG's answers on them. The program checks itself against these on every load."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.explain.algorithm.utils import clear_masks, set_masks
from torch_geometric.nn import MessagePassing

from ._recorder import Step

# Rows of wide inputs are sparse, which keeps the file small and the values in a usual range.
_ENTRIES_IN_A_ROW = 12


def random_edges(nodes: int, self_loops: bool) -> Tensor:
    """Returns directed edges with repeats. Node 0 is isolated."""
    last = nodes - 1
    # The last node has edges, since PyG's functions may count the nodes by the largest in edge_index.
    edges = torch.cat([torch.randint(1, nodes, (2, 3 * nodes)), torch.tensor([[1, last], [last, 1]])], dim=1)
    edges = edges[:, edges[0] != edges[1]]
    # PyG misaligns a mask if there are as many self-loops as nodes, so there are fewer.
    loops = torch.tensor([1, last, last][: nodes - 2 if self_loops else 0], dtype=torch.long).expand(2, -1)
    edges = torch.cat([edges, edges[:, :2], loops], dim=1)
    return edges[:, torch.randperm(edges.size(1))]


def random_like(real: Tensor, rows: int) -> Tensor:
    """Returns positive numbers, or for categories 0 and 1, in rows like the real ones."""
    values = torch.rand(rows, *real.shape[1:])
    if not real.is_floating_point():
        return ((values < 0.5) & (real > 0).any(dim=0)).to(real.dtype)
    kept = torch.rand_like(values) * real.shape[1:].numel() < _ENTRIES_IN_A_ROW
    return ((1 + (values * 63).round()) / 64 * kept).to(real)


def random_graph(real: dict[str, Any], rows: dict[str, str], nodes: int, self_loops: bool) -> dict[str, Any]:
    """Returns attributes like the real graph's. rows says which have a row for each of the "nodes" or "edges"."""
    edges = random_edges(nodes, self_loops).to(real["edge_index"])
    counts = {"nodes": nodes, "edges": edges.size(1)}
    graph = real | {name: random_like(real[name], counts[kind]) for name, kind in rows.items()}
    if "batch" in rows:
        graph["batch"].zero_()
    return graph | {"edge_index": edges, "num_nodes": nodes}


@contextmanager
def masking(model: nn.Module, mask: Tensor, edge_index: Tensor) -> Iterator[None]:
    set_masks(model, mask, edge_index, apply_sigmoid=False)
    for module in model.modules():
        # A subclass of one of PyG's layers can inherit a generated propagate, which knows no mask.
        if isinstance(module, MessagePassing) and module.propagate.__module__.endswith("_propagate"):
            module.propagate = MessagePassing.propagate.__get__(module)
    try:
        yield
    finally:
        clear_masks(model)


def takes_mask(step: Step) -> bool:
    return step.op == "aggregate" or step.layer is not None


def sends(step: Step) -> bool:
    """Reports whether a step reduces over edges. A pass has the same such steps with a mask and without."""
    return takes_mask(step) or step.op.rstrip("_") in ("utils.scatter", "scatter_add", "index_add")


def sketch(value: Tensor | None, shape: list[Any]) -> list[float] | None:
    """Sums up a step that has a row for each node: sum over j of cos(j) row[j] for each, then the largest magnitude."""
    if value is None or shape.count("nodes") != 1 or not value.isfinite().all() or value.numel() == 0:
        return None
    rows = value.double().movedim(shape.index("nodes"), 0)
    rows = rows.reshape(len(rows), -1)
    return numbers(torch.cat([rows @ torch.arange(rows.size(1)).double().cos(), rows.abs().max().view(1)]))


def numbers(values: Tensor) -> list[float]:
    """Lists values with no more digits than a float32 has."""
    return [float(f"{value:.7g}") for value in values.flatten().tolist()]
