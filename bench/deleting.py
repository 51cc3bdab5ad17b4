"""The explainers that really delete links, as an expert would write them in PyTorch for a GCN of two layers.

Each node's field is cut out once, and all its coalitions of links go through a few dense products.
"""

import itertools
import math

import torch
from batched import log_odds
from models import Case, Steps
from torch import Tensor
from torch_geometric.nn import GCNConv

SAMPLES, NODES, BEAM = 10_000, 100, 20


class Fields:
    """Holds what no deletion changes."""

    def __init__(self, case: Case):
        data, model = case.data, case.model.requires_grad_(False)
        self.first: GCNConv = model.get_submodule("conv1")
        self.last: GCNConv = model.get_submodule("conv2")
        self.nodes, self.messages = data.num_nodes, self.first.lin(data.x)
        source, sink = data.edge_index[:, torch.argsort(data.edge_index[1])]
        self.degree = torch.bincount(sink, minlength=self.nodes)
        self.neighbours = source.split(self.degree.tolist())
        self.classes = model(data.x, data.edge_index).argmax(1)
        self.linked_test_nodes: list[int] = (data.test_mask & (self.degree > 0)).nonzero()[:NODES, 0].tolist()


class Game:
    """One node's field. Its players are the links at that node or at a neighbour."""

    def __init__(self, fields: Fields, v: int):
        middle = torch.cat([torch.tensor([v]), fields.neighbours[v]])
        senders = [fields.neighbours[u] for u in middle.tolist()]
        self.sizes = [len(s) for s in senders]
        source, sink = torch.cat(senders), middle.repeat_interleave(torch.tensor(self.sizes))
        keys = torch.minimum(source, sink) * fields.nodes + torch.maximum(source, sink)
        links, self.player = keys.unique(return_inverse=True)
        nodes, rows = torch.cat([middle, source]).unique(return_inverse=True)
        self.middle, self.source = rows[: len(middle)], rows[len(middle) :]
        self.ends = torch.searchsorted(nodes, torch.stack([links // fields.nodes, links % fields.nodes]))
        self.players, self.fields, self.label = len(links), fields, fields.classes[v]
        self.at_target = torch.zeros(self.players).index_fill_(0, self.player[: self.sizes[0]], 1)
        self.outside = 1.0 + fields.degree[nodes] - torch.bincount(self.ends.flatten(), minlength=len(nodes))
        self.own, self.sent = fields.messages[middle], fields.messages[source].split(self.sizes)

    def logits(self, present: Tensor) -> Tensor:
        """Takes [players, coalitions], with 1 for a link that is there, to [coalitions, classes]."""
        return torch.cat([self._logits(part.contiguous()) for part in present.split(4096, 1)])

    def _logits(self, present: Tensor) -> Tensor:
        root = self.outside[:, None].repeat(1, present.shape[1])
        root = root.index_add_(0, self.ends[0], present).index_add_(0, self.ends[1], present).rsqrt_()
        scale, near = present.index_select(0, self.player).mul_(root.index_select(0, self.source)), root[self.middle]
        h = near[:, :, None] * self.own[:, None]
        for row, (part, sent) in enumerate(zip(scale.split(self.sizes), self.sent, strict=True)):
            h[row].addmm_(part.T, sent)
        h = h.mul_(near[:, :, None]).add_(self.fields.first.bias).relu_()
        into_target = torch.cat([near[:1], scale[: self.sizes[0]]]) * near[0]
        return self.fields.last.lin(h.mul_(into_target[:, :, None]).sum(0)) + self.fields.last.bias

    def scores(self, present: Tensor) -> Tensor:
        return log_odds(self.logits(present), self.label.expand(present.shape[1]))

    def without(self, sets: Tensor) -> Tensor:
        """Takes [coalitions, size] of players to delete to what logits takes."""
        return torch.ones(self.players, len(sets)).scatter_(0, sets.T, 0)


def coalitions(n: int) -> tuple[Tensor, Tensor]:
    """Returns half the coalitions, as [players, count], and their weights. The others are their complements."""
    if 2**n - 2 <= SAMPLES:
        present = (torch.arange(1, 2 ** (n - 1)) >> torch.arange(n)[:, None] & 1).float()
        by_size = torch.tensor([1 / (math.comb(n, s) * max(s * (n - s), 1)) for s in range(n)])
        return present, by_size[present.sum(0).long()]
    sizes, drawn = torch.arange(2, n - 1), SAMPLES // 2 - n
    mass = 1 / (sizes * (n - sizes))
    # A coin for each player is far quicker than a draw of an exact size, and nearly the same.
    chance = sizes[torch.multinomial(mass, drawn, replacement=True)] / n
    present = torch.cat([torch.eye(n), (torch.rand(n, drawn) < chance).float()], 1)
    return present, torch.cat([torch.full([n], 2 / (n * (n - 1))), (mass.sum() / drawn).expand(drawn)])


def shapley_values(game: Game) -> Tensor:
    n = game.players
    bare, whole = game.scores(torch.tensor([0.0, 1.0]).expand(n, 2))
    if n == 1:
        return (whole - bare)[None]
    half, weights = coalitions(n)
    present = torch.cat([half, 1 - half], 1)
    heard = (game.at_target @ present).nonzero()[:, 0]
    scores = bare.repeat(present.shape[1]).index_copy_(0, heard, game.scores(present.index_select(1, heard)))
    inside, outside = scores.chunk(2)
    weighted = half * weights
    system = torch.ones(n + 1, n + 1, dtype=torch.float64)  # the last row is the constraint on the sum
    system[:n, :n], system[n, n] = weighted @ half.T, 0
    wanted = torch.cat([weighted @ (inside - outside + whole - bare) / 2, (whole - bare)[None]])
    return torch.linalg.solve(system, wanted.double())[:n].float()


def shapley(case: Case) -> Steps:
    yield 1
    fields = Fields(case)
    case.result = torch.cat([shapley_values(Game(fields, v)) for v in fields.linked_test_nodes])


def deletion(case: Case) -> Steps:
    """Deletes each link alone, and then each three of the seven strongest."""
    fields = Fields(case)
    triples = torch.tensor(list(itertools.combinations(range(7), 3)))
    linked = fields.degree.nonzero()[:, 0]
    yield len(linked)
    for v in linked[torch.randperm(len(linked))].tolist():  # so that the first nodes are a fair sample
        game = Game(fields, v)
        order = game.scores(1 - torch.eye(game.players)).argsort()
        if game.players > 3:
            sets = order[triples[triples[:, 2] < game.players]]
            case.result = sets[game.scores(game.without(sets)).argmin()]
        yield 0


def counterfactual(case: Case) -> Steps:
    """A beam over the 24 strongest links, until two sizes bring no gain. It proves nothing minimal."""
    yield 1
    fields, found = Fields(case), 0
    for v in fields.linked_test_nodes:
        game = Game(fields, v)
        sets, lowest, idle = torch.arange(game.players)[:, None], math.inf, 0
        strongest = sets[:0, 0]
        while len(sets) and idle < 2 and sets.shape[1] <= 16:
            logits = game.logits(game.without(sets))
            margins, order = (logits[:, game.label] - logits.index_fill(1, game.label, -1e30).amax(1)).sort()
            if margins[0] < 0:
                found += 1
                break
            strongest = order[:24] if sets.shape[1] == 1 else strongest
            lowest, idle = min(lowest, margins[0].item()), 0 if margins[0] < lowest else idle + 1
            best = sets[order[:BEAM]]
            sets = torch.cat([best.repeat_interleave(len(strongest), 0), strongest.repeat(len(best))[:, None]], 1)
            sets = sets.sort(1).values
            sets = sets[(sets.diff(dim=1) > 0).all(1)].unique(dim=0)
    case.note = f"{found} found"
