"""The explainers that delete links say what PyG computes on the edited graph."""

import os
from pathlib import Path

import gnnprobe
import numpy as np
import pytest
import torch
import torch_geometric.nn as G
from helpers import classes, uncached
from models import MODELS, build, net, run, two
from safetensors.torch import load_file
from torch_geometric.data import Data
from torch_geometric.io import read_planetoid_data
from torch_geometric.utils import is_undirected


@torch.no_grad()
def without(model, data, links, directed=False):
    """Returns the output with the links [2, count] deleted, with all their copies."""
    gone = (data.edge_index[:, :, None] == links[:, None]).all(0).any(1)
    if not directed:
        gone |= (data.edge_index.flip(0)[:, :, None] == links[:, None]).all(0).any(1)
    edited = data.edge_subgraph(~gone)
    return run(model, edited.update({"adj_t": edited.edge_index}))


def log_odds(output, node, label):
    row = output[node].double()
    if output.dim() == 1:
        return row.logit().item() * (1 if label else -1)
    row = row.log() if ((0 <= output) & (output <= 1)).all() else row
    return (row[label] - row.index_fill(0, torch.tensor(label), -torch.inf).logsumexp(0)).item()


@pytest.mark.parametrize("name", sorted(MODELS.keys() - {"mlp"}))
def test_weights_and_counterfactuals_are_pygs(name):
    model, data = build(name)
    node = int(data.edge_index[1].bincount().argmax())
    ours = gnnprobe.explain(model, data, node)
    counterfactuals = gnnprobe.explain(model, data, range(8), method="counterfactual", effort=0.05)
    model, label, directed = uncached(model), int(ours.target[node]), not is_undirected(data.edge_index)

    def score(links):
        return log_odds(without(model, data, links, directed), node, label)

    whole = score(ours.link_index[:, :0])
    falls = torch.tensor([whole - score(link[:, None]) for link in ours.link_index.T])
    # The first three are chosen together, and may be raised to keep the order.
    assert len(falls) > 3 and (ours.link_weight[:3] > falls[:3] - 1e-3).all()
    torch.testing.assert_close(ours.link_weight[3:], falls[3:], rtol=1e-3, atol=1e-3)
    for v, found in enumerate(counterfactuals):
        changed = classes(without(model, data, found.link_index, directed))[v] != ours.target[v]
        assert changed == (found.report["finding"] == "found")


@pytest.mark.parametrize("name", ["gcn", "gcn_improved", "gat_attributes", "sage_max", "ogb_arxiv", "appnp"])
def test_shapley_values_add_up_to_pygs_output(name):
    model, data = build(name)
    ours = gnnprobe.explain(model, data, 5, method="shapley")
    whole, bare = (
        log_odds(without(uncached(model), data, links, not is_undirected(data.edge_index)), 5, int(ours.target[5]))
        for links in (ours.link_index[:, :0], ours.link_index)
    )
    assert (ours.report["whole"], ours.report["bare"]) == pytest.approx((whole, bare), abs=1e-3)
    assert ours.link_weight.sum().item() == pytest.approx(whole - bare, abs=1e-3)


def public(*path):
    file = Path(os.environ.get("GNNPROBE_DATA", "data"), *path)
    if not file.exists():
        pytest.skip(f"needs {file}")
    return file


def confirmed_sizes(model, data, nodes):
    """Returns the size of each counterfactual, once PyG agrees that it changes the class."""
    found = [e for e in gnnprobe.explain(model, data, nodes, method="counterfactual") if len(e.link_weight)]
    assert all(without(model, data, e.link_index)[e.index].argmax() != e.target[e.index] for e in found)
    return torch.tensor([len(e.link_weight) for e in found])


def test_top_links_and_counterfactuals_change_coras_classes():
    data = read_planetoid_data(public("planetoid"), "cora")
    data.x = torch.nn.functional.normalize(data.x, p=1)
    model = two(G.GCNConv(1433, 16), G.GCNConv(16, 7)).eval()
    model.load_state_dict(load_file(public("..", "reference", "cora-gcn.safetensors")))
    nodes, changed, fall = data.test_mask.nonzero()[:200, 0], 0, 0
    for e in gnnprobe.explain(model, data, nodes, top_k=3):
        before, after = e.prediction[e.index][0].softmax(0), without(model, data, e.link_index)[e.index][0].softmax(0)
        changed += int(after.argmax() != before.argmax())
        fall += float(before.max() - after[before.argmax()]) / len(nodes)
    sizes = confirmed_sizes(model, data, nodes)
    print(f"{changed} changed, a fall of {fall:.3f}; {len(sizes)} counterfactuals, {(sizes <= 3).sum()} of up to 3")
    assert changed >= 65 and fall >= 0.16 and len(sizes) >= 89 and (sizes <= 3).sum() >= 67


def test_counterfactuals_on_the_model_of_cf_gnnexplainer():
    def forward(self, x, edge_index):
        first = self.gc1(x, edge_index).relu()
        second = self.gc2(first, edge_index).relu()
        return self.lin(torch.cat([first, second, self.gc3(second, edge_index)], dim=1))

    arrays, weights = (
        {key: torch.from_numpy(array) for key, array in np.load(public("counterfactual", name)).items()}
        for name in ("ba_shapes.npz", "ba_shapes_weights.npz")
    )
    for layer in ("gc1", "gc2", "gc3"):
        weights[f"{layer}.lin.weight"] = weights.pop(f"{layer}.weight").T
    layers = dict(gc1=G.GCNConv(10, 20), gc2=G.GCNConv(20, 20), gc3=G.GCNConv(20, 20))
    model = net(forward, lin=torch.nn.Linear(60, 4), **layers).eval()
    model.load_state_dict(weights)
    sizes = confirmed_sizes(model, Data(arrays["x"], arrays["edge_index"]), arrays["idx_test"]).float()
    print(f"{len(sizes)} found, of {sizes.mean():.2f} links; the 85 smallest of {sizes.sort()[0][:85].mean():.2f}")
    assert len(sizes) >= 132
