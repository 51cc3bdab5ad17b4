"""Merges the passes over graphs of different sizes into one list of steps, in which no size is a number."""

import math
from itertools import zip_longest
from typing import Any

import torch
from torch import Tensor

from ._errors import ExportError
from ._recorder import Step, needed

NODE_IDS = "node ids"  # an input that every graph has: 0, 1, 2 and so on


class Merged:
    """The steps as the model file holds them, and their weights by name.

    The first pass is the one over the user's graph. Of it, only what is equal in every pass is kept.
    """

    def __init__(self, passes: list[list[Step]], nodes: list[int], node_tables: set[str]) -> None:
        self.steps: list[dict[str, Any]] = []
        self.weights: dict[str, Tensor] = {}
        self.numbers: dict[Step, int] = {}  # from a step of any pass to its place in steps
        self._nodes = nodes
        self._node_tables = node_tables
        _check_alike(passes)
        twins = {steps[0]: steps for steps in zip(*passes, strict=True)}
        constants: set[Step] = set()
        for step in passes[0]:
            if constants.issuperset(step.operands()) and _has_one_value(twins[step]) and step.name not in node_tables:
                constants.add(step)
        for step in constants:
            step.args, step.kwargs = [], {}  # folded: how it was computed no longer matters
        for step in needed(passes[0][-1], passes[0]):
            self._add(twins[step], step in constants)

    def _add(self, twins: tuple[Step, ...], constant: bool) -> None:
        step = twins[0]
        shape = self._merge([list(twin.shape) for twin in twins])
        entry: dict[str, Any] = {"op": step.op, "at": str(step.place), "shape": shape, "type": step.type}
        if constant:
            entry |= self._weight(step)
        elif step.name in self._node_tables and step.op == "weight":
            weight = self._append(entry | self._weight(step) | {"shape": list(step.shape)})
            entry |= {"op": "embedding", "args": [{"step": self._node_ids()}, {"step": weight}]}
        elif step.op == "weight":
            raise ExportError(f"{step.place}: a tensor comes from outside forward's arguments, and changes")
        elif step.op == "arange" and self._merge([twin.args for twin in twins]) in (["nodes"], [0, "nodes"]):
            self.numbers.update(dict.fromkeys(twins, self._node_ids()))
            return
        else:
            entry |= {"name": step.name, "part": step.part}
            entry |= {key: self._merge([getattr(twin, key) for twin in twins]) for key in ("args", "kwargs")}
            if step.layer is not None:
                entry["options"] = self._layer(step.name, step.layer)
        self.numbers.update(dict.fromkeys(twins, self._append(entry)))

    def _append(self, entry: dict[str, Any]) -> int:
        self.steps.append({key: value for key, value in entry.items() if value})
        return len(self.steps) - 1

    def _node_ids(self) -> int:
        return self._append({"op": "input", "name": NODE_IDS, "shape": ["nodes"], "type": "int"})

    def _weight(self, step: Step) -> dict[str, Any]:
        assert step.value is not None
        name = step.name if step.op == "weight" and step.name else f"constant:{len(self.steps)}"
        self.weights[name] = step.value.to_dense()
        return {"op": "weight", "name": name, "learned": step.learned}

    def _layer(self, name: str, layer: torch.nn.Module) -> dict[str, Any]:
        """Keeps a layer's weights, and returns its options."""
        for own, weight in layer.named_parameters(prefix=name, remove_duplicate=False):
            if not torch.nn.parameter.is_lazy(weight):
                self.weights[own] = weight.detach()
        plain = bool | int | float | str | None
        options = {key: value for key, value in vars(layer).items() if isinstance(value, plain) and key[0] != "_"}
        options["aggr"] = type(layer.aggr_module).__name__
        return self._merge([options])

    def _merge(self, values: list[Any]) -> Any:
        """Returns one argument as JSON, from its value in each pass."""
        first = values[0]
        if isinstance(first, Step):
            return {"step": self.numbers[first]}
        if isinstance(first, list) and all(isinstance(v, list) and len(v) == len(first) for v in values):
            return [self._merge(list(column)) for column in zip(*values, strict=True)]
        if isinstance(first, dict):
            return {key: self._merge([value.get(key) for value in values]) for key in first}
        if isinstance(first, slice):
            return {"slice": self._merge([[value.start, value.stop, value.step] for value in values])}
        if hasattr(first, "item"):  # a number of NumPy's
            return self._merge([value.tolist() for value in values])
        if not isinstance(first, int | float | str | list | torch.dtype | None):
            return type(first).__name__
        if any(str(value) != str(first) for value in values):
            return "nodes" if values == self._nodes else "varies"
        if isinstance(first, torch.dtype) or isinstance(first, float) and not math.isfinite(first):
            return str(first)
        return first


def _has_one_value(twins: tuple[Step, ...]) -> bool:
    first = twins[0].value
    return not twins[0].from_inputs and all(
        first is not None and twin.value is not None and torch.equal(first.to_dense(), twin.value.to_dense())
        for twin in twins
    )


def _check_alike(passes: list[list[Step]]) -> None:
    for twins in zip_longest(*passes):
        if len({step and (step.op, step.place, step.part, len(step.shape)) for step in twins}) > 1:
            step = next(step for step in twins if step)
            raise ExportError(
                f"{step.place}: the model does something else here on a graph of another size, "
                "so one recording cannot stand for it"
            )
