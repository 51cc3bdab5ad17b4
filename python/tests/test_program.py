"""explain and attack give what PyG's own tools take."""

import gnnprobe
import matplotlib
import pytest
import torch
from helpers import explainer
from models import REFUSED, build
from torch_geometric.explain import Explanation, fidelity, unfaithfulness

matplotlib.use("agg")


def test_pygs_metrics_and_plots_take_an_explanation(tmp_path):
    model, data = build("gcn_improved")
    ours = gnnprobe.explain(model, data, 5, method="gnnexplainer", epochs=20, init_std=0)
    pyg = explainer(model, ours.prediction, epochs=20)
    theirs = pyg(data.x, data.edge_index, index=5, edge_weight=data.edge_weight)
    assert isinstance(ours, Explanation) and ours.validate()
    assert fidelity(pyg, ours) == fidelity(pyg, theirs)
    assert unfaithfulness(pyg, ours) == pytest.approx(unfaithfulness(pyg, theirs), abs=1e-4)
    assert ours.threshold("topk", 3).get_explanation_subgraph().num_edges == 3
    ours.visualize_graph(str(tmp_path / "graph.png"), backend="networkx")
    assert (tmp_path / "graph.png").stat().st_size > 1000


def test_several_nodes_get_a_mask_each():
    model, data = build("gin")
    together = gnnprobe.explain(model, data, torch.tensor([7, 3, 7]), method="saliency", no_cache=True)
    assert [int(e.index) for e in together] == [7, 3, 7]
    torch.testing.assert_close(together[1].edge_mask, gnnprobe.explain(model, data, 3, method="saliency").edge_mask)


def test_the_default_is_signed_and_explains_any_class():
    model, data = build("gcn")
    predicted = gnnprobe.explain(model, data, 5)
    other = (int(predicted.target[5]) + 1) % 4
    ours = gnnprobe.explain(model, data, 5, class_=other)
    assert ours.validate() and ours.target[5] == other and ours.link_weight.min() < 0 < ours.link_weight.max()
    assert not torch.equal(ours.edge_mask, predicted.edge_mask)
    strongest = data.edge_index[:, ours.edge_mask == 1]
    assert set(strongest.flatten().tolist()) == set(ours.link_index[:, 0].tolist())
    assert ours.threshold("topk", 4).get_explanation_subgraph().num_edges == 4
    assert len(fidelity(explainer(model, predicted.prediction), predicted)) == 2


def test_attack_keeps_the_order_and_the_attributes_of_what_is_left():
    model, data = build("categories")
    edge_index = gnnprobe.attack(model, data, flips=4, only="delete", targets=data.test_mask)
    edited = gnnprobe.attack(model, data, return_data=True, flips=4, only="delete", targets=data.test_mask)
    left = set(map(tuple, edge_index.t().tolist()))
    kept = torch.tensor([tuple(edge) in left for edge in data.edge_index.t().tolist()])
    assert not kept.all()
    assert torch.equal(edge_index, data.edge_index[:, kept]) and torch.equal(edited.edge_index, edge_index)
    assert torch.equal(edited.edge_attr, data.edge_attr[kept])


def test_the_programs_errors_are_exceptions(monkeypatch):
    model, data = build("gcn")
    with pytest.raises(gnnprobe.ProgramError, match="^--targets: .*99"):
        gnnprobe.explain(model, data, 99)
    with pytest.raises(gnnprobe.ProgramError, match="--method must be one of"):
        gnnprobe.attack(model, data, method="two words; and more")
    with pytest.raises(
        gnnprobe.ProgramError, match=r"^model.safetensors .*models.py:\d+, in <lambda>: cumsum is not supported"
    ):
        gnnprobe.attack(*REFUSED["unknown_operation"][0]())
    monkeypatch.setenv("GNNPROBE_PROGRAM", "gnnprobe-that-is-missing")
    with pytest.raises(gnnprobe.ProgramError, match="was not found"):
        gnnprobe.explain(model, data, 0)
