"""Runs the program on an export, and PyG's explainer beside it."""

import json
import os
import subprocess

import gnnprobe
import numpy as np
import torch
from models import run
from torch_geometric.explain import Explainer, GNNExplainer


def program(command, folder, *flags):
    """Returns what the command prints, or raises its error."""
    files = ["--data", folder / "graph.npz", "--weights", folder / "model.safetensors"]
    executable = os.environ.get("GNNPROBE_PROGRAM", "gnnprobe")
    done = subprocess.run([executable, command, "--json", *files, *flags], capture_output=True, text=True)
    if done.returncode:
        assert done.returncode == 1, done.stderr
        raise gnnprobe.ProgramError(done.stderr)
    return json.loads(done.stdout)


def predict(folder, *flags):
    program("predict", folder, "--out", folder / "logits.npy", *flags)
    return torch.from_numpy(np.load(folder / "logits.npy"))


def classes(output):
    """Takes one probability for two classes, or a score for each class."""
    return (output > 0.5).long() if output.dim() == 1 else output.argmax(dim=1)


def uncached(model):
    for module in model.modules():
        vars(module).update({name: None for name in vars(module) if name.startswith("_cached") or name == "cached"})
    return model


class FromZeros(GNNExplainer):
    def _initialize_masks(self, *args):
        super()._initialize_masks(*args)
        self.edge_mask.data.zero_()


class OnGraph(torch.nn.Module):
    """Gives any model the signature that PyG's explainers need."""

    def __init__(self, model, data):
        super().__init__()
        self.model, self.data = model, data

    def forward(self, x, edge_index):
        return run(self.model, self.data.clone().update({"adj_t": edge_index}))


def explainer(model, output, epochs=0):
    """Returns PyG's GNNExplainer, started from logits of 0, for a model with such an output."""
    kind = "probs" if ((0 <= output) & (output <= 1)).all() else "raw"  # log_softmax is the same as raw logits
    mode = "binary_classification" if output.dim() == 1 else "multiclass_classification"
    config = dict(mode=mode, task_level="node", return_type=kind)
    return Explainer(model, FromZeros(epochs), "model", config, edge_mask_type="object")
