"""The explainers as an expert would write them in PyTorch, for every node at once.

There is one copy of each node's two-hop tree, all in one disjoint union, under PyG's objectives.

usage: batched.py REQUEST

is the whole command that explains every node, for a request of the benchmark.
"""

import json
import sys
from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from models import Case, Steps, load_planetoid
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.nn import GATConv, GCNConv, SAGEConv
from torch_geometric.utils import softmax


class Trees:
    """A row is a target and a middle node; a slot is a row and an edge into its middle node."""

    def __init__(self, data: Data):
        n = data.num_nodes
        self.source, self.sink = data.edge_index[:, torch.argsort(data.edge_index[1] * n + data.edge_index[0])]
        self.degree = torch.bincount(self.sink, minlength=n)
        self.middle = torch.cat([torch.arange(n), self.source])
        self.target = torch.cat([torch.arange(n), self.sink])
        count = self.degree[self.middle]
        self.slot_row = torch.repeat_interleave(count)
        first_edge = (self.degree.cumsum(0) - self.degree)[self.middle]
        self.slot_edge = (first_edge - count.cumsum(0) + count)[self.slot_row] + torch.arange(len(self.slot_row))
        self.slot_target = self.target[self.slot_row]
        self.slots = len(self.slot_row)
        self.size = torch.bincount(self.slot_target, minlength=n)

    def ranks(self, weights: Tensor) -> Tensor:
        """Returns each slot's place in its tree, with the heaviest first. Weights lie within 0 and 1."""
        order = torch.argsort(2 * self.slot_target.double() - weights)
        places = torch.arange(self.slots) - (self.size.cumsum(0) - self.size)[self.slot_target[order]]
        return torch.empty_like(order).scatter_(0, order, places)

    def top_two(self, weights: Tensor) -> Tensor:
        """Returns rows of node, source, target and weight."""
        top = (self.ranks(weights / weights.max()) < 2).nonzero()[:, 0]
        edges = self.slot_edge[top]
        return torch.stack([self.slot_target[top], self.source[edges], self.sink[edges], weights[top]], 1)


def first_layer(kind: str, conv: torch.nn.Module, x: Tensor, t: Trees) -> tuple[Tensor, Tensor]:
    """Returns each edge's message and each node's own term, which no edge mask changes."""
    layer: GCNConv | GATConv | SAGEConv = conv
    if kind == "sage":
        messages = (x @ layer.lin_l.weight.T)[t.source] / t.degree[t.sink, None]
        return messages, layer.lin_r(x) + layer.lin_l.bias
    z, n = layer.lin(x), len(x)
    if kind == "gcn":
        root = (t.degree + 1.0).rsqrt()
        scale = root[t.middle] * root[t.target]
    else:
        scores = (z @ layer.att_src.view(-1))[t.middle] + (z @ layer.att_dst.view(-1))[t.target]
        scale = softmax(F.leaky_relu(scores, 0.2), t.target, num_nodes=n)
    return z[t.source] * scale[n:, None], z * scale[:n, None] + layer.bias


def prepare(case: Case) -> tuple[Trees, Callable[[Tensor], Tensor], Tensor]:
    """Returns the trees, their logits as a function of the mask, and the classes to explain."""
    kind, model, data, t = case.kind, case.model.requires_grad_(False), case.data, Trees(case.data)
    n, e = data.num_nodes, data.num_edges
    last: GCNConv | GATConv | SAGEConv = model.get_submodule("conv2")
    messages, own = first_layer(kind, model.get_submodule("conv1"), data.x, t)
    messages, own = messages[t.slot_edge], own[t.middle]
    zeros, ones, root = torch.zeros(n, last.out_channels), torch.ones(n), (t.degree + 1.0).rsqrt()
    norm, mean = root[t.middle] * root[t.target], 1 / t.degree[t.sink]

    def logits(mask: Tensor) -> Tensor:
        h = model.act(own.index_add(0, t.slot_row, messages * mask[:, None]))
        if kind == "sage":
            out = zeros.index_add(0, t.sink, h[n:] @ last.lin_l.weight.T * (mask[:e] * mean)[:, None])
            return out + last.lin_l.bias + last.lin_r(h[:n])
        z, scale = last.lin(h), norm
        if kind == "gat":
            scores = z @ last.att_src.view(-1) + (z[:n] @ last.att_dst.view(-1))[t.target]
            scale = softmax(F.leaky_relu(scores, 0.2), t.target, num_nodes=n)
        return zeros.index_add(0, t.target, z * (scale * torch.cat([ones, mask[:e]]))[:, None]) + last.bias

    return t, logits, model(data.x, data.edge_index).argmax(1)


def gnnexplainer(case: Case) -> Steps:
    t, logits, classes = prepare(case)
    share = 1 / t.size[t.slot_target]

    def loss(mask_logits: Tensor, regularise: Tensor) -> Tensor:
        mask = mask_logits.sigmoid()
        entropy = -mask * (mask + 1e-15).log() - (1 - mask) * (1 - mask + 1e-15).log()
        penalty = (0.005 * mask + entropy * share).sum()
        return F.cross_entropy(logits(mask), classes, reduction="sum") + regularise * penalty

    objective = torch.compile(loss) if case.peer == "compiled" else loss
    mask_logits = (torch.randn(t.slots) * (2 / case.data.num_nodes) ** 0.5).requires_grad_()
    optimiser, off, on = torch.optim.Adam([mask_logits], lr=0.01, fused=True), torch.zeros(()), torch.ones(())
    yield 200
    for epoch in range(200):
        optimiser.zero_grad()
        objective(mask_logits, on if epoch else off).backward()
        optimiser.step()
        yield 0
    case.result = t.top_two(mask_logits.detach().sigmoid())


def log_odds(logits: Tensor, classes: Tensor) -> Tensor:
    return logits.gather(1, classes[:, None])[:, 0] - logits.scatter(1, classes[:, None], -1e30).logsumexp(1)


def slopes(logits: Callable[[Tensor], Tensor], classes: Tensor, mask: Tensor) -> Tensor:
    return torch.autograd.grad(log_odds(logits(mask.requires_grad_()), classes).sum(), mask)[0]


def saliency(case: Case) -> Steps:
    yield 1
    t, logits, classes = prepare(case)
    case.result = t.top_two(slopes(logits, classes, torch.ones(t.slots)).abs())


def integrated_gradients(case: Case) -> Steps:
    t, logits, classes = prepare(case)
    total = torch.zeros(t.slots)
    yield 50
    for point, share in zip(*np.polynomial.legendre.leggauss(50), strict=True):
        total += share * slopes(logits, classes, torch.full([t.slots], (point + 1) / 2))
        yield 0
    case.result = t.top_two(total.relu())


def occlusion(case: Case) -> Steps:
    """Step i masks the i-th edge of every tree."""
    t, logits, classes = prepare(case)
    turns, falls = t.ranks(torch.zeros(t.slots)), torch.zeros(t.slots)
    whole = log_odds(logits(torch.ones(t.slots)), classes)
    yield int(t.size.max())
    for i in range(int(t.size.max())):
        masked = turns == i
        falls[masked] = (whole - log_odds(logits(1 - masked.float()), classes))[t.slot_target[masked]]
        yield 0
    case.result = t.top_two(falls.relu())


def judge(logits: Callable[[Tensor], Tensor], classes: Tensor, mask: Tensor) -> Tensor:
    return torch.stack([(logits(m).argmax(1) != classes).float().mean() for m in (1 - mask, mask)])


def fidelity(case: Case) -> Steps:
    """The masks are taken to be in the trees' order already, which saves placing them."""
    yield 1
    t, logits, classes = prepare(case)
    case.result = judge(logits, classes, torch.rand(t.slots))


def curve(case: Case) -> Steps:
    yield 1
    t, logits, classes = prepare(case)
    place = t.ranks(torch.rand(t.slots)) / t.size[t.slot_target]
    case.result = torch.stack([judge(logits, classes, (place < kept / 10).float()) for kept in range(1, 6)])


def command(request: dict[str, str]) -> None:
    data = load_planetoid(request["Data"]).to(request["Device"])
    case = Case(request | {"Input": ""})
    case.data = data
    for _ in gnnexplainer(case):
        pass
    np.savetxt(request["Output"], case.result.cpu(), "%d,%d,%d,%.7g", header="node,source,target,weight", comments="")


if __name__ == "__main__":
    command(json.loads(sys.argv[1]))
