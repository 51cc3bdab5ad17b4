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

    The flags are those of `gnnprobe explain`, as in method="shapley", top_k=5 or class_=2. output is as in export.

    An edge_mask is in the order of data.edge_index, from 0 to 1. The methods that delete links also give link_index
    and link_weight, which is signed and in the score's units, and what the program reports of the node, as report.
    """
    nodes = _numbers(index)
    attributes, recording, masks, printed = _run("explain", model, data, output, flags | {"targets": nodes})
    device = _device_of(data)
    taken = arguments(model, graph_of(attributes)).values()
    others = [name for name in data.keys() if name in taken and name not in ("x", "edge_index", "adj_t")]
    shared = {name: data[name] for name in ("x", *others) if name in data}
    target = masks["predicted"]
    if flags.get("class_") is not None:
        target[nodes] = int(flags["class_"])
    computed = {"edge_index": attributes["edge_index"], "prediction": recording.output, "target": target}
    shared |= {name: tensor.to(device) for name, tensor in computed.items()}
    places = {node: place for place, node in enumerate(masks["node"].tolist())}
    reports = printed.get("searches") or printed.get("shares")
    explanations = []
    for node in nodes:
        own = _tensors_of(masks, places[node], attributes["edge_index"].size(1))
        explanation = Explanation(
            **shared, **{name: t.to(device) for name, t in own.items()}, index=torch.tensor([node])
        )
        if reports:
            explanation.report = reports[places[node]]
        explanation._model_args = others  # what PyG's metrics pass to the model, beside x and edge_index
        explanations.append(explanation)
    return explanations if torch.as_tensor(index).dim() else explanations[0]


def _tensors_of(masks: dict[str, Tensor], place: int, edges: int) -> dict[str, Tensor]:
    """Cuts one node's part out of the arrays that the program wrote."""
    span, edge_mask = slice(*masks["ptr"][place : place + 2]), torch.zeros(edges)
    edge_mask[masks["edge"][span]] = masks["weight"][span]
    if "link_ptr" not in masks:
        return {"edge_mask": edge_mask}
    span = slice(*masks["link_ptr"][place : place + 2])
    return {
        "edge_mask": edge_mask,
        "link_index": masks["link_index"][:, span],
        "link_weight": masks["link_weight"][span],
    }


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
    attributes, recording, arrays, _ = _run("attack", model, data, output, flags)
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
    return f"--{name.rstrip('_').replace('_', '-')}={str(value).lower() if isinstance(value, bool) else value}"


def _run(
    command: str, model: nn.Module, data: Data, output: Output, flags: dict[str, Any]
) -> tuple[dict[str, Any], Recording, dict[str, Tensor], dict[str, Any]]:
    """Returns the graph's attributes, the model's recording, the arrays that the command wrote, and what it printed."""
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
        printed = json.loads(done.stdout)
        if warning := printed.get("warning"):
            warnings.warn(warning, stacklevel=3)
        with np.load(files["out"]) as arrays:
            return attributes, recording, {key: torch.from_numpy(arrays[key]) for key in arrays}, printed
