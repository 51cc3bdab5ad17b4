"""Runs one of PyG's block attacks on the test nodes, with 5% of the links. Prints its seconds and its MCR.

usage: attacks.py prbcd|grbcd DATA_SET WEIGHTS true|predicted
       attacks.py answers FOLDER

answers writes attacks.json: the flips on the folder's small graph, where one block holds every pair.
"""

import json
import sys
import time
from pathlib import Path

import torch
from models import Net, load_model, load_planetoid
from safetensors.torch import load_file
from torch import Tensor
from torch_geometric.contrib.nn import GRBCDAttack, PRBCDAttack


class Weighted(torch.nn.Module):
    """The attacks pass the edges' weights by position."""

    def __init__(self, model: torch.nn.Module):
        super().__init__()
        self.model = model

    def forward(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor) -> Tensor:
        return self.model(x, edge_index, edge_weight=edge_weight)


def answers(folder: Path) -> None:
    graph = json.loads((folder / "graph.json").read_text())
    x = torch.nn.functional.normalize(torch.tensor(graph["features"]).float(), p=1)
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


def main(method: str, name: str, weights: str, source: str) -> None:
    data, model = load_planetoid(name), load_model(weights)[1].requires_grad_(False)
    labels = data.y if source == "true" else model(data.x, data.edge_index).argmax(1)
    if method == "prbcd":
        attack = PRBCDAttack(Weighted(model), block_size=250_000, lr=2000, log=False)
    else:
        attack = GRBCDAttack(Weighted(model), block_size=250_000, log=False)
    torch.manual_seed(0)
    start = time.perf_counter()
    edges, _ = attack.attack(data.x, data.edge_index, labels, data.num_edges // 40, data.test_mask.nonzero()[:, 0])
    seconds = time.perf_counter() - start
    print(seconds, 100 * (model(data.x, edges).argmax(1) != data.y)[data.test_mask].double().mean().item())


if __name__ == "__main__":
    if sys.argv[1] == "answers":
        answers(Path(sys.argv[2]))
    else:
        main(*sys.argv[1:])
