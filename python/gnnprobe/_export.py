"""Writes a recording and its graph to a folder."""

import json
import os
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, nn
from torch_geometric.data import Data

from ._calling import OnCPU, attributes_of, private_model
from ._recording import Recording, record

MODEL, GRAPH = "model.safetensors", "graph.npz"


def export(model: nn.Module, data: Data, folder: str | os.PathLike[str], *, output: int | str | None = None) -> None:
    """Writes folder/model.safetensors and folder/graph.npz, for the program's --weights and --data.

    It records what the model does in eval mode, and changes neither the model nor the data. forward may take the
    graph whole, or its attributes by name. If it returns a tuple or a dictionary, output picks the classes' scores.

    Raises ExportError for a model that cannot be recorded. The program may still refuse one of its operations.
    """
    write(model, data, Path(folder), output)


def write(model: nn.Module, data: Data, folder: Path, output: int | str | None) -> tuple[dict[str, Any], Recording]:
    """Does export's work, and returns the graph's attributes and the recording."""
    with torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.no_grad(), OnCPU():
        model = private_model(model)
        attributes = attributes_of(data, model)
        recording = record(model, attributes, output)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as staging:
        checksum = _write_model(Path(staging, MODEL), recording)
        _write_graph(Path(staging, GRAPH), recording, attributes, checksum)
        for name in (MODEL, GRAPH):
            os.replace(Path(staging, name), folder / name)
    return attributes, recording


def _floats(tensor: Tensor) -> np.ndarray:
    return tensor.detach().float().contiguous().numpy()


def _write_model(path: Path, recording: Recording) -> int:
    """Returns the checksum of the recording, which covers those of the weights."""
    weights = {name: np.atleast_1d(_floats(weight)) for name, weight in recording.weights.items()}
    description = recording.description | {"checksums": {name: zlib.crc32(w.tobytes()) for name, w in weights.items()}}
    checksum = zlib.crc32(_compact(description).encode())
    metadata = _compact({"format": 2, "recording": description, "checksum": checksum})
    path.write_bytes(safetensors.numpy.save(weights, metadata={"gnnprobe": metadata}))
    return checksum


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _write_graph(path: Path, recording: Recording, attributes: dict[str, Any], checksum: int) -> None:
    arrays: dict[str, Any] = {
        name: value.contiguous().numpy() for name, value in recording.columns.arrays(attributes).items()
    }
    if "x" not in arrays:
        arrays["num_nodes"] = np.array(attributes["num_nodes"])
    # output_of ties the output to this model and these arrays. Adding 0 turns -0.0 into 0.0.
    for name in ("x", "edge_index", "edge_weight", "edge_attr"):
        if name in arrays:
            checksum = zlib.crc32((arrays[name] + 0).tobytes(), checksum)
    for name in ("y", "train_mask", "val_mask", "test_mask"):
        if isinstance(value := attributes.get(name), Tensor):
            arrays[name] = value.numpy()
    np.savez(path, **arrays, output=_floats(recording.output), output_of=checksum)
