"""Runs a private copy of the user's model on a private copy of a graph."""

import copy
import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch_geometric.data import Data
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import is_sparse, to_edge_index

from ._errors import ExportError

AS_EDGE_INDEX = object()  # as the value of adj_t, it hands the model edge_index under that name


class OnCPU(TorchFunctionMode):
    """Brings every new tensor to the CPU, also one that forward sends to a GPU. There, products may be less exact."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not (args[0].is_leaf and args[0].layout == torch.strided):
            # deepcopy refuses activations that a model kept from training, and sparse matrices.
            return args[0].detach().cpu().clone()
        result = func(*args, **(kwargs or {}))
        return result.cpu() if isinstance(result, Tensor) and not result.is_cpu else result


def private_model(model: nn.Module) -> nn.Module:
    """Returns a copy in eval mode, in 32 bits or more, that remembers no graph. It needs OnCPU."""
    if not isinstance(model, nn.Module) or isinstance(model, torch.jit.ScriptModule):
        raise ExportError(f"the model must be a torch.nn.Module written in Python, not a {type(model).__name__}")
    model = copy.deepcopy(getattr(model, "_orig_mod", model))  # what torch.compile wraps
    if isinstance(model, nn.DataParallel):
        model = model.module
    for module in model.modules():
        if isinstance(module, MessagePassing) and getattr(module, "cached", False):
            vars(module).update({name: None for name in vars(module) if name.startswith("_cached_")}, cached=False)
    model.eval().cpu()
    if any(weight.dtype in (torch.float16, torch.bfloat16) for weight in model.parameters()):
        model.float()
    return model


def attributes_of(data: Data, model: nn.Module) -> dict[str, Any]:
    """Returns the graph's attributes, on the CPU and in the model's precision."""
    if not isinstance(data, Data):
        kind = "heterogeneous graphs are not supported yet" if hasattr(data, "edge_types") else "it must be a Data"
        raise ExportError(f"the graph is a {type(data).__name__}: {kind}")
    attributes = {name: data[name] for name in data.keys()} | {"num_nodes": data.num_nodes}
    if "edge_index" not in attributes:
        if not is_sparse(attributes.get("adj_t")):
            raise ExportError("the graph has no edge_index, and no sparse adj_t")
        attributes["edge_index"] = to_edge_index(attributes["adj_t"])[0].flip(0)
    weight = next(model.parameters(), torch.empty(0))
    for name, value in attributes.items():
        if isinstance(value, Tensor):
            value = value.as_tensor() if hasattr(value, "as_tensor") else value  # PyG's EdgeIndex
            value = value if name == "adj_t" else value.detach().to_dense()
            attributes[name] = value.to("cpu", weight.dtype if value.is_floating_point() else None)
    return attributes


def graph_of(attributes: dict[str, Any]) -> Data:
    """Returns a graph that the model is free to write to."""
    graph = Data.from_dict({k: v.clone() if isinstance(v, Tensor) else v for k, v in attributes.items()})
    if attributes.get("adj_t") is AS_EDGE_INDEX:
        del graph.adj_t  # so that it comes last, and the recorder knows the tensor as edge_index
        graph.adj_t = graph.edge_index
    return graph


def arguments(model: nn.Module, graph: Data) -> dict[str, str | None]:
    """Maps forward's parameters to the graph's attributes. None stands for the whole graph."""
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    parameters = [p for p in inspect.signature(model.forward).parameters.values() if p.kind not in variadic]
    required = [p.name for p in parameters if p.default is p.empty]
    if len(required) == 1 and (required[0] not in graph or required[0] == "batch"):
        return {required[0]: None}
    found: dict[str, str | None] = {}
    for place, parameter in enumerate(parameters):
        if parameter.name in graph or parameter.name in required and _is_none(parameter.name, graph):
            found[parameter.name] = parameter.name
        elif parameter.name in required:
            # PyG's explainers pass the features first and the edges second, whatever forward calls them.
            usual = ["x", "edge_index"][place] if place < 2 else None
            if usual is None or usual not in graph:
                raise ExportError(f"forward takes {parameter.name}, but the graph has no attribute of that name")
            found[parameter.name] = usual
    if not found:
        raise ExportError("forward must take the graph, or its attributes by name, such as (x, edge_index)")
    return found


def _is_none(name: str, graph: Data) -> bool:
    """Reports whether the graph lacks one of Data's usual attributes, and has nothing that could be meant by it."""
    usual = {"x": "pos", "batch": "batch", "edge_weight": "edge_attr", "edge_attr": "edge_weight"}
    return name in usual and usual[name] not in graph


def call(model: nn.Module, graph: Data, output: int | str | None) -> Tensor:
    """Returns the model's prediction."""
    given = {key: graph if name is None else graph.get(name) for key, name in arguments(model, graph).items()}
    result = model(**given)
    if output is not None:
        if isinstance(result, Tensor):
            raise ExportError("forward returns one tensor: leave out output")
        result = result[output]
    if not isinstance(result, Tensor):
        raise ExportError(
            f"forward returns a {type(result).__name__}: "
            "say which of its parts holds the classes' scores, as in output=0"
        )
    return result
