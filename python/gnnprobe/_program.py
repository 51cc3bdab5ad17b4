"""Calls the gnnprobe program on a live model, and hands its answers back in PyG's types."""

import copy
import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.explain import Explanation

from ._calling import arguments, graph_of
from ._errors import ProgramError
from ._export import GRAPH, MODEL, write
from ._inputs import row_kinds
from ._recording import Recording

Output = int | str | None


@overload
def explain(model: nn.Module, data: Data, index: int, *, output: Output = None, **flags: Any) -> Explanation: ...
@overload
def explain(
    model: nn.Module, data: Data, index: Sequence[int] | Tensor, *, output: Output = None, **flags: Any
) -> list[Explanation]: ...
def explain(model: nn.Module, data: Data, index: Any, *, output: Output = None, **flags: Any) -> Any:
    """Explains the predicted class of one node, or of each of several, which costs little more.

    The flags are those of `gnnprobe explain`, as in method="saliency" or top_k=5. An edge_mask is in the order of
    data.edge_index, and is 0 for an edge that cannot affect the node. output is as in export.
    """
    nodes = _numbers(index)
    attributes, recording, masks = _run("explain", model, data, output, flags | {"targets": nodes})
    device = _device_of(data)
    taken = arguments(model, graph_of(attributes)).values()
    others = [name for name in data.keys() if name in taken and name not in ("x", "edge_index", "adj_t")]
    shared = {name: data[name] for name in ("x", *others) if name in data}
    computed = {"edge_index": attributes["edge_index"], "prediction": recording.output, "target": masks["predicted"]}
    shared |= {name: tensor.to(device) for name, tensor in computed.items()}
    spans = dict(zip(masks["node"].tolist(), map(slice, masks["ptr"][:-1], masks["ptr"][1:]), strict=True))
    explanations = []
    for node in nodes:
        edge_mask = torch.zeros(attributes["edge_index"].size(1))
        edge_mask[masks["edge"][spans[node]]] = masks["weight"][spans[node]]
        explanation = Explanation(**shared, edge_mask=edge_mask.to(device), index=torch.tensor([node]))
        explanation._model_args = others  # what PyG's metrics pass to the model, beside x and edge_index
        explanations.append(explanation)
    return explanations if torch.as_tensor(index).dim() else explanations[0]


@overload
def attack(
    model: nn.Module, data: Data, *, return_data: Literal[False] = False, output: Output = None, **flags: Any
) -> Tensor: ...
@overload
def attack(
    model: nn.Module, data: Data, *, return_data: Literal[True], output: Output = None, **flags: Any
) -> Data: ...
def attack(model: nn.Module, data: Data, *, return_data: bool = False, output: Output = None, **flags: Any) -> Any:
    """Returns the edge_index of the attacked graph: the edges that are left, in their order, then the inserted ones.

    The flags are those of `gnnprobe attack`, as in budget=0.05 or targets=[3, 7]. output is as in export.
    With return_data it returns a copy of data instead, with that edge_index, and with the weights and attributes that
    go with it. Any attribute of the edges that the model does not read is left out.
    """
    attributes, recording, arrays = _run("attack", model, data, output, flags)
    edge_index = arrays["edge_index"].to(_device_of(data))
    if not return_data:
        return edge_index
    edited = copy.copy(data)
    for name in ["adj_t", *(name for name, kind in row_kinds(attributes).items() if kind == "edges")]:
        del edited[name]
    return edited.update(recording.columns.on_edges(arrays, data) | {"edge_index": edge_index})


def _device_of(data: Data) -> torch.device:
    return data["edge_index" if "edge_index" in data else "adj_t"].device


def _numbers(nodes: Any) -> list[int]:
    """Takes a node, several, or a mask."""
    nodes = torch.as_tensor(list(nodes) if isinstance(nodes, range | set) else nodes)
    return (nodes.nonzero() if nodes.dtype == torch.bool else nodes).flatten().tolist()


def _flag(name: str, value: Any) -> str:
    if name in ("targets", "controlled") and not isinstance(value, str):
        value = ",".join(map(str, _numbers(value)))
    return f"--{name.replace('_', '-')}={str(value).lower() if isinstance(value, bool) else value}"


def _run(
    command: str, model: nn.Module, data: Data, output: Output, flags: dict[str, Any]
) -> tuple[dict[str, Any], Recording, dict[str, Tensor]]:
    """Returns the graph's attributes, the model's recording, and the arrays that the command wrote."""
    program = os.environ.get("GNNPROBE_PROGRAM", "gnnprobe")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        attributes, recording = write(model, data, folder, output)
        files = {"data": folder / GRAPH, "weights": folder / MODEL, "out": folder / "answer.npz"}
        if taken := files.keys() & flags.keys():
            raise TypeError(f"{command} sets {taken.pop()} itself: use export and the program for files")
        given = [_flag(key, value) for key, value in (flags | files).items() if value is not None]
        try:
            done = subprocess.run([program, command, "--json", *given], capture_output=True, encoding="utf-8")
        except FileNotFoundError:
            raise ProgramError(f"{program} was not found: put it on PATH, or set GNNPROBE_PROGRAM") from None
        if done.returncode != 0:
            message = done.stderr.strip().rpartition("\n")[2].removeprefix("gnnprobe: ")
            raise ProgramError(message.replace(f"{folder}{os.sep}", "") or f"{program} ended with {done.returncode}")
        if warning := json.loads(done.stdout).get("warning"):
            warnings.warn(warning, stacklevel=3)
        with np.load(files["out"]) as arrays:
            return attributes, recording, {key: torch.from_numpy(arrays[key]) for key in arrays}
