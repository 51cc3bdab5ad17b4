"""PyG, NumPy and scikit-learn, as they come."""

import gzip
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from models import NODE_TASK, Case, Net, Steps, epochs, load_planetoid
from scipy.sparse import coo_matrix
from sklearn.manifold import TSNE
from torch_geometric.explain import AttentionExplainer, Explainer, GNNExplainer, PGExplainer
from torch_geometric.explain.algorithm import ExplainerAlgorithm
from torch_geometric.utils import to_undirected


def load(case: Case) -> Steps:
    yield 1
    folder = Path(os.environ["GNNPROBE_DATA"]) / "other" / case.name
    if not folder.exists():
        load_planetoid(case.name)
        return
    # PyG's readers of these files would download them, so this is NumPy's parser in their place.
    table = next(folder.glob("*_label.txt*"))
    text = (gzip.decompress if table.suffix == ".gz" else bytes)(table.read_bytes()).decode()
    torch.from_numpy(np.loadtxt(text.replace("\t", ",").splitlines()[1:], np.float32, delimiter=","))
    to_undirected(torch.from_numpy(np.loadtxt(next(folder.glob("*_edges.txt")), int, skiprows=1).T))
    dict(np.load(next(folder.glob("*.npz"))))


def load_links(case: Case) -> Steps:
    yield 1
    ids, ends = np.unique(np.loadtxt(case.input, int, delimiter=",", skiprows=1), return_inverse=True)
    one_way = coo_matrix((np.ones(len(ends), bool), ends.T), (len(ids), len(ids))).tocsr()
    one_way + one_way.T


def train(case: Case) -> Steps:
    yield 200
    yield from epochs(Net(case.kind, case.data.num_features, int(case.data.y.max()) + 1), case.data, 200)


def in_turn(case: Case, algorithm: ExplainerAlgorithm, nodes: Sequence[int]) -> Steps:
    explainer = Explainer(case.model, algorithm, "model", NODE_TASK, edge_mask_type="object")
    yield len(nodes)
    for v in nodes:
        explainer(case.data.x, case.data.edge_index, index=v)
        yield 0


def one_node(case: Case) -> Steps:
    return in_turn(case, GNNExplainer(200), [10])


def every_node(case: Case) -> Steps:
    """A node costs passes over the whole graph, so any few are a fair guide to the rest."""
    return in_turn(case, GNNExplainer(200), range(10, 10 + case.data.num_nodes))


def attention(case: Case) -> Steps:
    return in_turn(case, AttentionExplainer(), range(case.data.num_nodes))


def pgexplainer(case: Case) -> Steps:
    """Only the training counts, on as many nodes as gnnprobe's."""
    data, algorithm = case.data, PGExplainer(30, lr=0.003)
    Explainer(case.model, algorithm, "phenomenon", NODE_TASK, edge_mask_type="object")
    classes = case.model(data.x, data.edge_index).argmax(1)
    nodes = data.edge_index[0].unique()
    sample = nodes[torch.randperm(len(nodes))[:512]].tolist()
    yield 30 * len(sample)
    for epoch in range(30):
        for v in sample:
            algorithm.train(epoch, case.model, data.x, data.edge_index, target=classes, index=v)
            yield 0


def tsne(case: Case) -> Steps:
    yield 1
    logits = case.model(case.data.x, case.data.edge_index).detach().cpu().numpy()
    TSNE(max_iter=750, n_jobs=-1, random_state=0).fit_transform(logits)
