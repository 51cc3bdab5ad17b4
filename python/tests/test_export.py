"""What export promises beside the right answers."""

import copy
import json

import gnnprobe
import numpy as np
import pytest
import torch
import torch_geometric.nn as G
from helpers import predict
from models import CLASSES, FEATURES, REFUSED, between, build, graph, net, pair, run, two, weighted, with_weights
from safetensors import safe_open
from safetensors.torch import save_file
from torch_geometric import EdgeIndex
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import ToSparseTensor


def assert_exports(model, data, folder, expected, **options):
    gnnprobe.export(model, data, folder, **options)
    torch.testing.assert_close(predict(folder), expected.detach().float(), rtol=0, atol=1e-4)


def test_model_data_and_random_numbers_stay_as_they_were(tmp_path):
    def forward(self, data):
        data.x *= 2
        self.hidden = self.norm(self.conv(data.x, data.edge_index))  # deepcopy refuses such a tensor
        return self.hidden

    model = net(forward, conv=G.GCNConv(FEATURES, CLASSES, cached=True), norm=torch.nn.BatchNorm1d(CLASSES))
    data = graph()
    run(model, data)
    weights, x, random = copy.deepcopy(model.state_dict()), data.x.clone(), torch.get_rng_state()
    gnnprobe.export(model, data, tmp_path)
    assert model.training and model.conv.cached and model.conv._cached_edge_index is not None
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    assert torch.equal(data.x, x) and torch.equal(torch.get_rng_state(), random)
    torch.testing.assert_close(predict(tmp_path), run(model.eval(), data).detach(), rtol=0, atol=1e-4)


@pytest.mark.parametrize("name", ["gcn_cached", "sgc", "gcn_improved", "own_gcn", "learned_mixture"])
def test_model_file_is_the_same_for_any_data(name, tmp_path):
    model, data = build(name)
    other = graph(33, **{key: lambda e, v=v: torch.rand(e, *v.shape[1:]) for key, v in data if key[:5] == "edge_"})
    other.edge_index = graph(33).edge_index
    files = []
    for folder, g in [("first", data), ("second", other)]:
        gnnprobe.export(model, g, tmp_path / folder)
        files.append((tmp_path / folder / "model.safetensors").read_bytes())
    assert files[0] == files[1]
    with safe_open(tmp_path / "first/model.safetensors", "np") as file:
        lines = [step["at"] for step in json.loads(file.metadata()["gnnprobe"])["recording"]["steps"]]
    assert not any("/" in line for line in lines)


def test_a_refused_export_keeps_the_earlier_one(tmp_path):
    gnnprobe.export(*build("gcn"), tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(gnnprobe.ExportError):
        gnnprobe.export(*REFUSED["reads_a_value"][0](), tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert before.keys() == {"model.safetensors", "graph.npz"}


def test_an_edited_output_is_refused_and_an_edited_graph_is_another_graph(tmp_path):
    model, data = build("gat_attributes")
    gnnprobe.export(model, data, tmp_path)
    arrays = dict(np.load(tmp_path / "graph.npz"))
    np.savez(tmp_path / "graph.npz", **arrays | {"output": arrays["output"] + 0.01})
    with pytest.raises(gnnprobe.ProgramError, match="differs by 0.01 from PyG's"):
        predict(tmp_path)
    data.edge_attr *= 2
    np.savez(tmp_path / "graph.npz", **arrays | {"edge_attr": data.edge_attr.numpy()})
    torch.testing.assert_close(predict(tmp_path), run(model, data).detach(), rtol=0, atol=1e-4)


@pytest.mark.parametrize("name", ["gcn", "attribute_as_weight", "node_embedding", "embedding_beside_features"])
def test_the_output_is_checked_whatever_the_graph_holds(name, tmp_path):
    gnnprobe.export(*build(name), tmp_path)
    arrays = dict(np.load(tmp_path / "graph.npz"))
    np.savez(tmp_path / "graph.npz", **arrays | {"output": -arrays["output"]})
    with pytest.raises(gnnprobe.ProgramError, match="from PyG's"):
        predict(tmp_path)


def test_a_step_that_hides_from_the_recorder_is_caught(tmp_path):
    def function(_, h):
        h.data.mul_(2)  # a write that torch does not count
        return h.tanh()

    gnnprobe.export(between(function), graph(), tmp_path)
    with pytest.raises(
        gnnprobe.ProgramError, match=r"test_export.py:\d+, in function: tanh is the first step that differs"
    ):
        predict(tmp_path)


def test_a_layer_that_pyg_does_not_mask_is_caught(tmp_path):
    model = pair(G.SAGEConv)
    model.conv2.explain = False
    gnnprobe.export(model, graph(), tmp_path)
    with pytest.raises(gnnprobe.ProgramError, match=r"conv2 \(SAGEConv\).* under an explainer's mask"):
        predict(tmp_path)


def test_a_lazy_model_that_never_ran(tmp_path):
    model, data = two(G.SAGEConv(-1, 5), G.GATConv((-1, -1), CLASSES)).eval(), graph()
    gnnprobe.export(model, data, tmp_path)
    assert torch.nn.parameter.is_lazy(model.conv1.lin_l.weight)
    torch.testing.assert_close(predict(tmp_path), run(model, data).detach(), rtol=0, atol=1e-4)


def test_output_picks_a_part(tmp_path):
    gnn, data = build("gcn")
    model = net(lambda self, features, edges: {"hidden": features, "out": self.gnn(features, edges)}, gnn=gnn)
    assert_exports(model, data, tmp_path, run(gnn, data), output="out")


def test_half_precision_is_widened(tmp_path):
    model, data = build("gcn")
    model = model.bfloat16()
    assert_exports(model, data, tmp_path, run(copy.deepcopy(model).float(), data))


@pytest.mark.parametrize(
    "change",
    [
        lambda d: Data(x=d.x, edge_index=d.edge_index),
        lambda d: Data(x=d.x.to_sparse(), edge_index=d.edge_index.int(), y=d.y),
        lambda d: Data(x=d.x, edge_index=EdgeIndex(d.edge_index), y=d.y, test_mask=d.test_mask, names=["a"] * 40),
        lambda d: Data(x=d.x[:2], edge_index=d.edge_index[:, :0]),
        lambda d: Batch.from_data_list([d, d]),
    ],
    ids=["bare", "sparse", "EdgeIndex", "no edges", "batch"],
)
def test_graphs_of_all_kinds(change, tmp_path):
    model, data = build("gcn")
    data = change(data)
    assert_exports(model, data, tmp_path, model(data.x.to_dense(), data.edge_index.long()))


def test_a_graph_with_only_a_sparse_matrix(tmp_path):
    gnn, data = build("gcn")
    model = net(lambda self, data: self.gnn(data.x, data.adj_t), gnn=gnn)
    sparse = ToSparseTensor(layout=torch.sparse_csr)(data)
    assert "edge_index" not in sparse
    assert_exports(model, sparse, tmp_path, run(gnn, data))


def test_a_bare_state_dict_runs_on_the_graph_as_it_is_asked_for(tmp_path):
    model, data = with_weights(G.GCNConv(FEATURES, 5), G.GCNConv(5, CLASSES)), weighted()
    gnnprobe.export(model, data, tmp_path)
    save_file(model.state_dict(), tmp_path / "model.safetensors")
    with pytest.raises(gnnprobe.ProgramError, match="gnnprobe.export.*--activation"):
        predict(tmp_path, "--features=raw")
    with pytest.raises(gnnprobe.ProgramError, match="weights ignored.*gnnprobe.export.*--weighted"):
        predict(tmp_path, "--features=raw", "--activation=relu", "--directed")
    logits = predict(tmp_path, "--features=raw", "--activation=relu", "--directed", "--weighted")
    torch.testing.assert_close(logits.log_softmax(1), run(model, data).detach(), rtol=0, atol=1e-4)
