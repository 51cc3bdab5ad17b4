"""Writes testdata/pyg/explainers.json: PyG's baselines and metrics, for the models that references.py saved.

usage: python bench/explainers.py testdata/pyg

Beside PyG, it needs captum and torchmetrics.
"""

import json
import math
import sys
from fractions import Fraction
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from models import NODE_TASK, Net
from references import BLANK, CLASSES, FEATURES, HUB, ISOLATED, MODELS, NODES, rounded
from safetensors.torch import load_file
from torch import Tensor
from torch_geometric.data import Data
from torch_geometric.explain import (
    AttentionExplainer,
    CaptumExplainer,
    DummyExplainer,
    Explainer,
    Explanation,
    characterization_score,
    fidelity,
    fidelity_curve_auc,
    groundtruth_metrics,
)
from torch_geometric.utils import k_hop_subgraph

EXPLAINED = [HUB, BLANK, 20, ISOLATED]
SPARSITIES = [Fraction(tenths, 10) for tenths in (0, 3, 5, 8, 10)]
FEATURE_SHAPES = {"node": (NODES, 1), "feature": (1, FEATURES), "entry": (NODES, FEATURES)}


class LogOdds(torch.nn.Module):
    """Turns a model's logits into each class's log(p / (1 - p))."""

    def __init__(self, model: Net):
        super().__init__()
        self.model = model

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        p = self.model(x, edge_index).double().softmax(1)
        return (p.log() - (1 - p).log()).float()


def field(v: int, hops: int, data: Data) -> Tensor:
    """Marks the edges whose messages can reach v."""
    return k_hop_subgraph(v, hops, data.edge_index, num_nodes=NODES, directed=True)[3]


def pattern(v: int, count: int) -> Tensor:
    """Gives node v weights that the Go tests can work out too. Any 251 in a row are distinct."""
    return ((31 * v + 89 * torch.arange(count)) % 251 + 1) / 252


def attributions(model: torch.nn.Module, score: str, data: Data, with_features: bool) -> list[dict[str, Any]]:
    results = []

    def add(method: str, v: int, edges: Tensor, cells: Tensor | None = None) -> None:
        result = {"method": method, "score": score, "node": v, "edges": rounded(edges)}
        results.append(result if cells is None else result | {"features": "entry", "cells": rounded(cells)})

    for method, name in {"saliency": "Saliency", "integrated": "IntegratedGradients"}.items():
        explainer = Explainer(model, CaptumExplainer(name), "model", NODE_TASK, edge_mask_type="object")
        for v in EXPLAINED:
            add(method, v, explainer(data.x, data.edge_index, index=v).edge_mask)
        if with_features:
            explainer = Explainer(model, CaptumExplainer(name), "model", NODE_TASK, "attributes", "object")
            both = explainer(data.x, data.edge_index, index=20)
            add(method, 20, both.edge_mask, both.node_mask * (data.x if method == "saliency" else 1))

    whole = explainer.get_prediction(data.x, data.edge_index)
    masks = 1 - torch.eye(data.num_edges)
    falls = whole - torch.stack([explainer.get_masked_prediction(data.x, data.edge_index, None, m) for m in masks])
    for v in EXPLAINED:
        add("occlusion", v, falls[:, v, whole[v].argmax()])
    return results


def attention(model: Net, hops: int, data: Data) -> list[dict[str, Any]]:
    explainer = Explainer(model, AttentionExplainer(), "model", NODE_TASK, edge_mask_type="object")
    masks = {v: explainer(data.x, data.edge_index, index=v).edge_mask * field(v, hops, data) for v in EXPLAINED}
    return [{"method": "attention", "node": v, "edges": rounded(mask)} for v, mask in masks.items()]


def fidelities(model: Net, hops: int, data: Data, labels: str) -> dict[str, Any]:
    """Judges the pattern's masks on every node: as they are, with feature masks, and at each sparsity."""
    kind = "model" if labels == "predicted" else "phenomenon"
    explainer = Explainer(model, DummyExplainer(), kind, NODE_TASK, edge_mask_type="object")

    def mean(features: str = "", sparsity: Fraction | None = None) -> list[float]:
        scores = []
        for v in range(NODES):
            explanation: Explanation = explainer(
                data.x, data.edge_index, index=v, target=data.y if labels == "true" else None
            )
            explanation.edge_mask = pattern(v, data.num_edges)
            if features:
                explanation.node_mask = pattern(v, math.prod(FEATURE_SHAPES[features])).view(FEATURE_SHAPES[features])
            if sparsity is not None:
                reach = field(v, hops, data)
                explanation.edge_mask *= reach
                kept = math.ceil((1 - sparsity) * int(reach.sum()))
                explanation = explanation.threshold("topk_hard" if kept else "hard", kept or 1)
            scores.append(fidelity(explainer, explanation))
        return rounded(torch.tensor(scores).mean(0))

    plus, minus = torch.tensor([mean(sparsity=s) for s in SPARSITIES]).T
    return {
        "labels": labels,
        "soft": {features: mean(features) for features in ["", *FEATURE_SHAPES]},
        "sparsities": [float(s) for s in SPARSITIES],
        "plus": rounded(plus),
        "minus": rounded(minus),
        "characterisation": rounded(characterization_score(plus, minus)),
        "area": float(fidelity_curve_auc(plus, minus, torch.tensor([float(s) for s in SPARSITIES]))),
    }


def auc(hops: int, data: Data) -> dict[str, Any]:
    """Takes the links of node 20 as a motif, and rounds the pattern down to quarters so that it has ties and zeros."""
    motif = (data.edge_index == 20).any(0)
    reaches = {v: field(v, hops, data) for v in data.edge_index[:, motif].unique().tolist()}
    pairs = [((4 * pattern(v, data.num_edges)).floor()[r] / 4, motif[r].float()) for v, r in reaches.items()]
    own = [groundtruth_metrics(mask, truth, "auroc") for mask, truth in pairs if not truth.all()]
    pooled = groundtruth_metrics(torch.cat([p[0] for p in pairs]), torch.cat([p[1] for p in pairs]), "auroc")
    return {"pooled": pooled, "perNode": sum(own) / len(own)}


def main(folder: Path) -> None:
    graph = json.loads((folder / "graph.json").read_text())
    x = F.normalize(torch.tensor(graph["features"]).float(), p=1)
    data = Data(x=x, edge_index=torch.tensor(graph["edges"]).T, y=torch.tensor(graph["labels"]))
    answers = {}
    for name, options in MODELS.items():
        model, hops = Net(features=FEATURES, classes=CLASSES, **options).eval(), options.get("depth", 2)
        model.load_state_dict(load_file(folder / f"{name}.safetensors"))
        masks = attributions(LogOdds(model).eval(), "log-odds", data, with_features=False)
        if "depth" not in options:
            masks += attributions(model, "logit", data, with_features=True)
        if options["kind"] == "gat":
            masks += attention(model, hops, data)
        judged = [fidelities(model, hops, data, labels) for labels in ("predicted", "true")]
        answers[name] = {"masks": masks, "fidelities": judged, "auc": auc(hops, data)}
    (folder / "explainers.json").write_text(json.dumps(answers, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
