"""The attacks in PyG, and the dense ones in plain PyTorch, on the test nodes with 5% of the links.

usage: attacks.py FOLDER

writes attacks.json: the flips on the folder's small graph, where one block holds every pair.
"""

import copy
import json
import sys
from pathlib import Path

import torch
import torch.nn.functional as F
from models import Case, Net, Steps
from safetensors.torch import load_file
from torch import Tensor
from torch_geometric.contrib.nn import GRBCDAttack, PRBCDAttack
from torch_geometric.utils import negative_sampling, to_dense_adj, to_undirected


class Weighted(torch.nn.Module):
    """The attacks pass the edges' weights by position."""

    def __init__(self, model: torch.nn.Module):
        super().__init__()
        self.model = model

    def forward(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor) -> Tensor:
        return self.model(x, edge_index, edge_weight=edge_weight)


def answers(folder: Path) -> None:
    graph = json.loads((folder / "graph.json").read_text())
    x = F.normalize(torch.tensor(graph["features"]).float(), p=1)
    edges, labels = torch.tensor(graph["edges"]).T, torch.tensor(graph["labels"])
    net = Net("gcn", x.shape[1], int(labels.max()) + 1)
    net.load_state_dict(load_file(folder / "gcn.safetensors"))
    model, flips = Weighted(net.requires_grad_(False)), {}
    for name, attack in {
        "prbcd": PRBCDAttack(model, block_size=50_000, lr=20, max_final_samples=1, log=False),
        "grbcd": GRBCDAttack(model, block_size=50_000, log=False),
    }.items():
        torch.manual_seed(0)
        flips[name] = attack.attack(x, edges, labels, 6, torch.arange(24, len(x)))[1].T.tolist()
    (folder / "attacks.json").write_text(json.dumps(flips) + "\n")


def budget(case: Case) -> int:
    return case.data.num_edges // 40


def score(case: Case, edges: Tensor) -> None:
    wrong = case.model(case.data.x, edges).argmax(1) != case.data.y
    case.note = f"MCR {100 * wrong[case.data.test_mask].double().mean():.1f}"


def blocks(case: Case, attack: type[PRBCDAttack], **options: float) -> Steps:
    yield 1
    torch.manual_seed(0)
    data, attacker = case.data, attack(Weighted(case.model.requires_grad_(False)), 250_000, log=False, **options)
    score(case, attacker.attack(data.x, data.edge_index, data.y, budget(case), data.test_mask.nonzero()[:, 0])[0])
    case.note = f"{attack.__name__.removesuffix('Attack')}, {case.note}"


def prbcd(case: Case) -> Steps:
    return blocks(case, PRBCDAttack, lr=2000)


def grbcd(case: Case) -> Steps:
    return blocks(case, GRBCDAttack)


def dice(case: Case) -> Steps:
    """Like gnnprobe's, it scores the graph before and after."""
    yield 1
    torch.manual_seed(0)
    y, edges, deletions = case.data.y, case.data.edge_index, budget(case) // 3
    score(case, edges)
    links = edges[:, edges[0] < edges[1]]
    within, kept = (y[links[0]] == y[links[1]]).nonzero()[:, 0], torch.ones(links.shape[1], dtype=torch.bool)
    kept[within[torch.randperm(len(within))[:deletions]]] = False
    pairs = negative_sampling(edges, len(y), 2 * budget(case))
    across = pairs[:, y[pairs[0]] != y[pairs[1]]][:, : budget(case) - deletions]
    score(case, to_undirected(torch.cat([links[:, kept], across], 1)))


def propagate(matrix: Tensor, x: Tensor) -> Tensor:
    """Applies GCN's normalised matrix, without building it."""
    norm = (matrix.sum(1, keepdim=True) + 1).rsqrt()
    return norm * (matrix @ (norm * x) + norm * x)


def pgd(case: Case) -> Steps:
    """For minmax, 20 steps of the weights come before each of the attack's. The final draws are left out."""
    data, model = case.data, copy.deepcopy(case.model).requires_grad_(case.task == "minmax")
    first, second = model.children()
    adjacency = to_dense_adj(data.edge_index, max_num_nodes=data.num_nodes)[0]
    change, flips = (1 - 2 * adjacency).triu(1), torch.zeros_like(adjacency)

    def loss(matrix: Tensor) -> Tensor:
        hidden = (propagate(matrix, first.lin(data.x)) + first.bias).relu()
        logits = propagate(matrix, second.lin(hidden)) + second.bias
        return F.cross_entropy(logits[data.test_mask], data.y[data.test_mask])

    yield 100
    for step in range(100):
        matrix = adjacency + (half := change * flips) + half.T
        if case.task == "minmax":
            optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
            for _ in range(20):
                optimiser.zero_grad()
                loss(matrix).backward()
                optimiser.step()
        gradient = torch.autograd.grad(loss(matrix.requires_grad_()), matrix)[0]
        flips += 200 / (step + 1) ** 0.5 * change * (gradient + gradient.T)
        positive = flips[flips > 0]
        low, high = 0.0, float(positive.max())
        for _ in range(20):
            middle = (low + high) / 2
            low, high = (middle, high) if (positive - middle).clamp(0, 1).sum() > budget(case) else (low, middle)
        flips = (flips - low).clamp(0, 1)
        yield 0


def meta(case: Case) -> Steps:
    """The linear surrogate is trained on its training nodes' rows alone, as gnnprobe's is."""
    data, classes = case.data, int(case.data.y.max()) + 1
    matrix, n = to_dense_adj(data.edge_index, max_num_nodes=data.num_nodes)[0], data.num_nodes
    one_hot, pick = F.one_hot(data.y[data.train_mask], classes), torch.eye(n)[:, data.train_mask]
    yield budget(case)
    for _ in range(budget(case)):
        z = propagate(matrix.requires_grad_(), propagate(matrix, pick)).T @ data.x
        w1, w2 = (torch.nn.init.xavier_uniform_(torch.empty(s)) for s in [(data.num_features, 16), (16, classes)])
        v1, v2 = torch.zeros_like(w1), torch.zeros_like(w2)
        for _ in range(100):
            error = (((hidden := z @ w1) @ w2).softmax(1) - one_hot) / len(z)
            v1, v2 = 0.9 * v1 + z.T @ (error @ w2.T), 0.9 * v2 + hidden.T @ error
            w1, w2 = w1 - 0.1 * v1, w2 - 0.1 * v2
        logits = propagate(matrix, propagate(matrix, data.x @ (w1 @ w2)))
        gradient = torch.autograd.grad(F.cross_entropy(logits[data.test_mask], data.y[data.test_mask]), matrix)[0]
        matrix = matrix.detach()
        u, v = divmod(int(((gradient + gradient.T) * (1 - 2 * matrix)).triu(1).argmax()), n)
        matrix[u, v] = matrix[v, u] = 1 - float(matrix[u, v])
        yield 0


if __name__ == "__main__":
    answers(Path(sys.argv[1]))
