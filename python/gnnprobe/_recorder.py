"""Records the operations of one forward pass, without knowing what any of them means."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from types import FrameType
from typing import Any

import torch
import torch_geometric.nn as pyg
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary
from torch_geometric import utils
from torch_geometric.data import Data
from torch_geometric.nn.conv.gcn_conv import gcn_norm

from ._blame import Place, locate
from ._calling import call
from ._errors import ExportError

# A leaf is recorded as one step. Every other module, PyG's or the user's, unrolls into leaves and torch's functions.
LAYERS = (
    pyg.APPNP,
    pyg.ChebConv,
    pyg.GATConv,
    pyg.GATv2Conv,
    pyg.GCNConv,
    pyg.GraphConv,
    pyg.SAGEConv,
    pyg.SGConv,
    pyg.TransformerConv,
)
_PLAIN = (pyg.SumAggregation, pyg.MeanAggregation, pyg.MaxAggregation)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "aggregate": pyg.Aggregation.__call__,
    "add_remaining_self_loops": utils.add_remaining_self_loops,
    "add_self_loops": utils.add_self_loops,
    "gcn_norm": gcn_norm,
    "global_add_pool": pyg.global_add_pool,
    "global_max_pool": pyg.global_max_pool,
    "global_mean_pool": pyg.global_mean_pool,
    "remove_self_loops": utils.remove_self_loops,
    "utils.degree": utils.degree,
    "utils.scatter": utils.scatter,
    "utils.softmax": utils.softmax,
} | {layer.__name__: layer.forward for layer in LAYERS}
# Leaves are known by their code, so neither an import under another name nor a namesake misleads.
_LEAVES = {inspect.unwrap(function).__code__: op for op, function in _FUNCTIONS.items()}

# These take a tensor's values into Python, where no record can follow them.
_READS = {"item", "tolist", "numpy", "equal", "allclose", "is_nonzero"} | {
    f"__{name}__" for name in ("array", "bool", "complex", "contains", "dlpack", "float", "index", "int")
}


@dataclass(eq=False)
class Step:
    """One tensor of a forward pass, and the call that made it. Among the arguments, steps stand for tensors."""

    op: str  # a function's name, or "input", or "weight" for any tensor that the pass found in place
    place: Place
    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)
    name: str = ""  # of an input, a weight or a layer
    layer: nn.Module | None = None
    part: int = 0  # which of the call's results it is
    shape: tuple[int, ...] = ()
    type: str = ""  # "int" or "bool", if it does not hold floats
    from_inputs: bool = False
    learned: bool = False
    value: Tensor | None = None

    def operands(self) -> list["Step"]:
        return list(find(Step, [self.args, self.kwargs]))


def find(kind: Any, tree: Any) -> Iterator[Any]:
    """Yields the values of one kind in nested lists, tuples and dictionaries."""
    if isinstance(tree, kind):
        yield tree
    elif isinstance(tree, list | tuple | dict):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from find(kind, branch)


def needed(output: Step, steps: list[Step]) -> list[Step]:
    """Returns the steps that the output depends on, in their order."""
    wanted = {output}
    for step in reversed(steps):
        if step in wanted:
            wanted.update(step.operands())
    return [step for step in steps if step in wanted]


def _version(tensor: Tensor) -> int:
    """Counts the writes to a tensor's memory, also those through another view of it."""
    return 0 if tensor.is_inference() else tensor._version


class Recorder(TorchFunctionMode):
    """Torch reports its functions to __torch_function__, and Python reports the leaves to _watch."""

    def __init__(self, model: nn.Module, keep_values: bool) -> None:
        super().__init__()
        self.steps: list[Step] = []
        self._model = model
        self._keep_values = keep_values
        self._modules = {module: name for name, module in model.named_modules()}
        self._weights = {id(weight): name for name, weight in (*model.named_parameters(), *model.named_buffers())}
        self._known = WeakIdKeyDictionary()  # from a tensor to its step, and its version at the time
        self._last_write: Place | None = None
        self._leaf: tuple[FrameType, Step] | None = None
        self._busy = False  # while _watch itself handles tensors

    def run(self, graph: Data, output: int | str | None) -> list[Step]:
        """Returns the steps that lead to the prediction, which is the last."""
        for name, value in graph:
            if isinstance(value, Tensor) and value not in self._known:
                self._keep(Step("input", Place("forward"), name=name, from_inputs=True), value)
        profiler = sys.getprofile()
        sys.setprofile(self._watch)
        try:
            with self:
                result = call(self._model, graph, output)
        finally:
            sys.setprofile(profiler if callable(profiler) else None)
        return needed(self._step_of(result, Place("forward")), self.steps)

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if self._leaf or self._busy:
            return func(*args, **kwargs)
        op = func.__self__.__name__ if func.__name__ == "__get__" else func.__name__  # a property, such as x.T
        if op in ("size", "shape", "dim", "device", "dtype", "__repr__"):
            return func(*args, **kwargs)
        step = self._begin(op, args, kwargs, sys._getframe())
        if op in _READS and step.from_inputs:
            raise ExportError(
                f"{step.place}: {step.place.helper or op.strip('_')} takes a tensor's values into Python, "
                "where they cannot be followed: compute with tensors, or do it before the export"
            )
        result = func(*args, **kwargs)
        if op == "dropout" and not kwargs.get("inplace"):
            result = result.view_as(result)  # in eval mode it is the input itself, which a skip may use undropped
        self._finish(step, args[0] if op == "__setitem__" else result)
        return result

    def _watch(self, frame: FrameType, event: str, result: Any) -> None:
        if event == "call" and not self._leaf and frame.f_code in _LEAVES:
            self._busy = True
            self._enter_leaf(frame, _LEAVES[frame.f_code])
            self._busy = False
        elif event == "return" and self._leaf and frame is self._leaf[0]:
            self._finish(self._leaf[1], result)
            self._leaf = None

    def _enter_leaf(self, frame: FrameType, op: str) -> None:
        given = dict(frame.f_locals)
        owner = given.pop("self", None)
        if type(owner) is pyg.DegreeScalerAggregation:
            return  # it unrolls into plainer ones
        if op == "aggregate":
            parts = owner.aggrs if type(owner) is pyg.MultiAggregation and owner.mode == "cat" else [owner]
            given = {"x": given["x"], "index": given["index"], "reduce": [type(part).__name__ for part in parts]}
            given["t"] = getattr(owner, "t", None)  # a softmax's inverse temperature
        elif owner is not None and (type(owner) not in LAYERS or type(owner.aggr_module) not in _PLAIN):
            return  # a subclass may send other messages, so it unrolls
        step = self._begin(op, (), given, frame)
        if op != "aggregate" and owner is not None:
            if owner not in self._modules:
                raise ExportError(f"{step.place}: this {op} is no part of the model: hold layers in a ModuleList")
            step.name, step.layer = self._modules[owner], owner
        self._leaf = frame, step

    def _begin(self, op: str, args: Any, kwargs: Any, frame: FrameType) -> Step:
        step = Step(op, locate(traceback.walk_stack(frame), self._modules))
        step.args, step.kwargs = self._with_steps(args, step.place), self._with_steps(kwargs, step.place)
        step.from_inputs = any(operand.from_inputs for operand in step.operands())
        step.learned = any(operand.learned for operand in step.operands())
        return step

    def _finish(self, step: Step, result: Any) -> None:
        for part, tensor in enumerate(find(Tensor, result)):
            if tensor in self._known:
                if self._known[tensor][1] == _version(tensor):
                    continue  # the call handed back its argument as it was
                self._last_write = step.place
            self._keep(replace(step, part=part), tensor)

    def _keep(self, step: Step, tensor: Tensor) -> Step:
        step.shape = tuple(tensor.shape)
        step.type = "" if tensor.is_floating_point() else "bool" if tensor.dtype == torch.bool else "int"
        if step.op == "weight":
            step.value = tensor.detach()
        elif self._keep_values or not step.from_inputs:
            step.value = tensor.detach().clone()
        self._known[tensor] = step, _version(tensor)
        self.steps.append(step)
        return step

    def _with_steps(self, tree: Any, place: Place) -> Any:
        if isinstance(tree, Tensor):
            return self._step_of(tree, place)
        if isinstance(tree, list | tuple):
            return [self._with_steps(branch, place) for branch in tree]
        if isinstance(tree, dict):
            return {key: self._with_steps(branch, place) for key, branch in tree.items()}
        return tree

    def _step_of(self, tensor: Tensor, place: Place) -> Step:
        if tensor not in self._known:
            name, learned = self._weights.get(id(tensor), ""), isinstance(tensor, nn.Parameter)
            return self._keep(Step("weight", place, name=name, learned=learned), tensor)
        step, version = self._known[tensor]
        if version != _version(tensor):
            # Only a use that reaches the output matters, so this is a step like any other.
            return self._keep(Step("write_through_view", self._last_write or place, [step], from_inputs=True), tensor)
        return step
