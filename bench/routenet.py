"""RouteNet, its iterative explainer and NetXplain in batched PyTorch, from gnnprobe's weights.

usage: routenet.py SAMPLES.json STEPS ANSWERS.json

writes the samples, their delays and their masks, which is how testdata/pyg/routenet.json is made.
"""

import functools
import json
import sys
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from models import Case, Steps
from safetensors.torch import load_file
from torch import Tensor

GATES = ("reset", "update", "candidate")


class Batch:
    """All samples as one network. The longest paths come first, so no hop needs padding."""

    def __init__(self, samples: list[dict[str, Any]]):
        routes: list[list[int]] = []
        capacities: list[float] = []
        traffic, path_share, pair_share = [], [], []
        for sample in samples:
            pairs = sum(len(path["Links"]) for path in sample["Paths"])
            routes += [[len(capacities) + link for link in path["Links"]] for path in sample["Paths"]]
            capacities += [link["Capacity"] for link in sample["Links"]]
            traffic += [path["Traffic"] for path in sample["Paths"]]
            path_share += [1 / len(sample["Paths"])] * len(sample["Paths"])
            pair_share += [1 / pairs] * pairs
        lengths = torch.tensor([len(route) for route in routes])
        order = torch.argsort(lengths, descending=True, stable=True)
        first_pair, links = (lengths.cumsum(0) - lengths)[order], torch.tensor(sum(routes, []))
        self.pairs = [first_pair[lengths[order] > hop] + hop for hop in range(int(lengths.max()))]
        self.links = [links[pairs] for pairs in self.pairs]
        self.restore = torch.argsort(order)
        self.path_start = F.pad(((torch.tensor(traffic)[order] - 0.17) / 0.13)[:, None], (0, 31))
        self.link_start = F.pad(((torch.tensor(capacities) - 25) / 40)[:, None], (0, 31))
        self.path_share, self.pair_share = torch.tensor(path_share), torch.tensor(pair_share)


class RouteNet:
    def __init__(self, weights: dict[str, Tensor]):
        self.w = weights
        for gru in ("path", "link"):
            for part in ("input", "state", "bias"):
                self.w[f"{gru}.{part}"] = torch.cat([self.w[f"{gru}.{gate}.{part}"] for gate in GATES], 1)

    def step(self, gru: str, projected: Tensor, h: Tensor) -> Tensor:
        x_gates, x_candidate = (projected + self.w[f"{gru}.bias"]).split([64, 32], 1)
        h_gates, h_candidate = (h @ self.w[f"{gru}.state"]).split([64, 32], 1)
        reset, update = (x_gates + h_gates).sigmoid().chunk(2, 1)
        return torch.lerp(h, torch.addcmul(x_candidate, reset, h_candidate).tanh(), update)

    def propagate(self, batch: Batch, mask: Tensor | None) -> tuple[Tensor, Tensor]:
        paths, links = batch.path_start, batch.link_start
        masks = [None if mask is None else mask[pairs, None] for pairs in batch.pairs]
        every_link = torch.cat(batch.links)
        for _ in range(8):
            projected, crossing, finished = links @ self.w["path.input"], [], []
            for at, weights in zip(batch.links, masks, strict=True):
                paths, done = paths.split([len(at), len(paths) - len(at)])
                heard = projected.index_select(0, at)
                paths = self.step("path", heard if weights is None else heard * weights, paths)
                crossing.append(paths)
                finished.append(done)
            paths = torch.cat([paths, *reversed(finished)])
            sums = torch.zeros_like(links).index_add(0, every_link, torch.cat(crossing))
            links = self.step("link", sums @ self.w["link.input"], links)
        return paths, links

    def readout(self, x: Tensor) -> Tensor:
        for layer in (1, 2, 3):
            x = torch.addmm(self.w[f"readout.{layer}.bias"], x, self.w[f"readout.{layer}.weight"])
            x = F.selu(x) if layer < 3 else x
        return x

    def delays(self, batch: Batch, mask: Tensor | None) -> Tensor:
        return (self.readout(self.propagate(batch, mask)[0])[:, 0] - 1.4).exp()[batch.restore]


def explain(model: RouteNet, batch: Batch, logits: Tensor, steps: int) -> Steps:
    """Optimises the masks' logits in place."""
    unmasked = model.delays(batch, None)
    optimiser = torch.optim.Adam([logits.requires_grad_()], lr=0.01, fused=True)
    yield steps
    for _ in range(steps):
        optimiser.zero_grad()
        mask = logits.sigmoid()
        error = ((model.delays(batch, mask) - unmasked) / 0.54).square() @ batch.path_share
        entropy = -mask * mask.log() - (1 - mask) * (1 - mask).log()
        (error + (2 * entropy + 0.25 * mask) @ batch.pair_share).backward()
        optimiser.step()
        yield 0


@functools.cache
def read(package: str, samples: str, device: str) -> tuple[RouteNet, list[dict[str, Any]]]:
    weights = Path(__file__).parent.parent / "pkg" / package / "shipped.safetensors"
    return RouteNet(load_file(weights, device)), json.loads(Path(samples).read_text())


def iterative(case: Case) -> Steps:
    model, samples = read("routenet", case.input, case.device)
    batch = Batch(samples)
    yield from explain(model, batch, torch.zeros_like(batch.pair_share), 200)


def learned(case: Case) -> Steps:
    """Stops at the readout, before each pair's four outputs become its weight."""
    model, samples = read("netxplain", case.input, case.device)
    yield 1
    batch = Batch(samples)
    paths, links = model.propagate(batch, None)
    case.result = model.readout(torch.cat([torch.cat([paths[: len(at)], links[at]], 1) for at in batch.links]))


def answers(samples_path: str, steps: str, out: str) -> None:
    model, samples = read("routenet", samples_path, "cpu")
    batch = Batch(samples)
    delays, logits = model.delays(batch, None), torch.zeros_like(batch.pair_share)
    list(explain(model, batch, logits, int(steps)))
    result = {"samples": samples, "steps": int(steps), "delays": delays.tolist(), "masks": logits.sigmoid().tolist()}
    Path(out).write_text(json.dumps(result, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    answers(*sys.argv[1:])
