"""Records a model on the user's graph and on the probes, and refuses what cannot be recorded."""

import traceback
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import torch
import torch_geometric
from torch import Tensor, nn

from ._blame import locate
from ._calling import AS_EDGE_INDEX, call, graph_of
from ._errors import ExportError
from ._inputs import Columns, row_kinds
from ._merging import NODE_IDS, Merged
from ._probes import masking, numbers, random_graph, sends, sketch, takes_mask
from ._recorder import Recorder, Step

VERSION = 1
_PROBE_SIZES = (7, 12)


@dataclass
class Recording:
    description: dict[str, Any]  # for the model file's metadata
    weights: dict[str, Tensor]
    columns: Columns
    output: Tensor  # on the user's graph


def record(model: nn.Module, real: dict[str, Any], output: int | str | None) -> Recording:
    """Takes a private copy of the model, which it changes."""
    prediction = call(model, graph_of(real), output)  # lazy layers take their sizes here
    real = _with_edge_list(model, real, output, prediction)
    steps = Recorder(model, keep_values=False).run(graph_of(real), output)
    _check_task(steps, real["num_nodes"])
    _check_labels(real.get("y"), prediction)
    _check_private([step for step in steps if step.op == "weight"], real)

    torch.default_generator.manual_seed(0)
    tables = _node_tables(steps, real["num_nodes"])
    graphs = _probe_graphs(model, real)
    probes = [_Probe(model, graph, output, tables) for graph in graphs]
    merged = Merged([steps, *(probe.steps for probe in probes)], [g["num_nodes"] for g in (real, *graphs)], set(tables))

    names = [step["name"] for step in merged.steps if step["op"] == "input"]
    columns = Columns.of(names, real)
    description = {
        "version": VERSION,
        "name": type(model).__name__,
        "torch": torch.__version__,
        "pyg": torch_geometric.__version__,
        "directed": not torch_geometric.utils.is_undirected(real["edge_index"], num_nodes=real["num_nodes"]),
        "columns": vars(columns),
        "known_nodes": real["num_nodes"] if columns.x == [NODE_IDS] else 0,
        "steps": merged.steps,
        "probes": [probe.describe(merged, columns) for probe in probes],
    }
    return Recording(description, merged.weights, columns, prediction)


def _with_edge_list(
    model: nn.Module, real: dict[str, Any], output: int | str | None, prediction: Tensor
) -> dict[str, Any]:
    """Returns the graph with edge_index in place of its sparse matrix, if the model then does the same."""
    if "adj_t" not in real:
        return real
    real = real | {"adj_t": AS_EDGE_INDEX}
    with suppress(RuntimeError, AttributeError):
        if torch.allclose(call(model, graph_of(real), output), prediction, rtol=1e-4, atol=1e-4):
            return real
    raise ExportError("the model needs adj_t as a sparse matrix: let it take edge_index, and any edge_weight, instead")


def _check_task(steps: list[Step], nodes: int) -> None:
    for step in steps:
        if step.op.startswith("global_"):
            raise ExportError(f"{step.place}: {step.op} makes this a graph-level model, which is not supported yet")
        if step.op == "input" and step.name.endswith("label_index"):
            raise ExportError(f"the model reads {step.name}: link prediction is not supported yet")
    last = steps[-1]
    if last.shape[:1] != (nodes,):
        raise ExportError(
            f"{last.place}: the output has the shape {list(last.shape)}, and no row for each of the {nodes} nodes: "
            "graph-level and link models are not supported yet"
        )


def _check_labels(labels: Any, prediction: Tensor) -> None:
    """Refuses a model whose outputs are no scores of rival classes, as far as the labels show it."""
    if isinstance(labels, Tensor) and labels.numel() == prediction.numel():
        labels = labels.reshape(len(prediction), -1).double().nan_to_num(0)
        if (labels != labels.round()).any():
            raise ExportError("y holds fractions: regression is not supported yet")
        if ((labels > 0).sum(dim=1) > 1).any():
            raise ExportError("y gives a node several labels: multi-label models are not supported yet")


def _node_tables(steps: list[Step], nodes: int) -> dict[str, Tensor]:
    """Finds the weights that stand in for features, with a row for each node, as embedding.weight does."""
    tables = {}
    for step in steps:
        if step.op not in ("embedding", "__getitem__", "t", "T", "transpose"):
            multiplies = step.op in ("linear", "matmul", "__matmul__", "mm")
            for operand in step.operands()[: 1 if multiplies else None]:
                if operand.op == "weight" and operand.learned and len(operand.shape) == 2 and operand.shape[0] == nodes:
                    tables[operand.name] = operand.value
    return {name: table for name, table in tables.items() if table is not None}


def _probe_graphs(model: nn.Module, real: dict[str, Any]) -> list[dict[str, Any]]:
    """Returns a graph without self-loops, and a larger one with them."""
    small, large = _PROBE_SIZES
    nodes = real["num_nodes"]
    if 2 < nodes < large and any(w.shape[:1] == (nodes,) for w in model.parameters() if not nn.parameter.is_lazy(w)):
        small, large = nodes - 1, nodes  # an embedding may have no more rows
    kinds = row_kinds(real)
    return [random_graph(real, kinds, small, self_loops=False), random_graph(real, kinds, large, self_loops=True)]


def _check_private(held: list[Step], real: dict[str, Any]) -> None:
    """Refuses a model that uses its own copy of the graph, which would be saved, or folded into a constant."""
    for name in [*row_kinds(real), "edge_index"]:
        for step in held:
            # A tensor of zeros or ones may equal an attribute by chance, and tells nothing.
            if step.shape == real[name].shape and (step.value == real[name]).all() and len(real[name].unique()) > 1:
                raise ExportError(f"{step.place}: the model holds a copy of the graph's {name}: pass it to forward")


class _Probe:
    """The model's passes over one random graph."""

    def __init__(
        self, model: nn.Module, graph: dict[str, Any], output: int | str | None, tables: dict[str, Tensor]
    ) -> None:
        self.graph = graph
        for name, table in tables.items():
            model.get_parameter(name).data = table[: graph["num_nodes"]]
        try:
            self.steps = Recorder(model, keep_values=True).run(graph_of(graph), output)
        except ExportError:
            raise
        except Exception as error:
            frames = reversed(list(traceback.walk_tb(error.__traceback__)))
            place = locate(frames, {module: name for name, module in model.named_modules()})
            raise ExportError(
                f"{place}: the model fails on a random graph of {graph['num_nodes']} nodes, so it may hold "
                f"a size or a part of yours: {error}"
            ) from error
        edges = graph["edge_index"]
        self.mask = torch.randint(1, 16, edges.shape[1:]) / 16
        self.masked: list[Step] | None = None
        # PyG cannot mask a layer that changes the number of edges in a way of its own.
        with suppress(AssertionError), masking(model, self.mask, edges):
            self.masked = Recorder(model, keep_values=True).run(graph_of(graph), output)

    def describe(self, merged: Merged, columns: Columns) -> dict[str, Any]:
        arrays = columns.arrays(self.graph)
        nodes = self.graph["num_nodes"]
        x = arrays.pop("x", torch.eye(nodes))
        runs = [self._run(merged, self.steps[-1], list(zip(self.steps, self.steps, strict=True)))]
        if self.masked is not None and any(map(takes_mask, self.steps)):
            pairs = list(zip(filter(sends, self.steps), filter(sends, self.masked), strict=True))
            runs.append(self._run(merged, self.masked[-1], pairs) | {"mask": numbers(self.mask)})
        return {
            "nodes": nodes,
            "edges": arrays.pop("edge_index").t().tolist(),
            "x": [[row, column, x[row, column].item()] for row, column in x.nonzero().tolist()],
            "runs": runs,
        } | {name: numbers(values) for name, values in arrays.items()}

    def _run(self, merged: Merged, last: Step, pairs: list[tuple[Step, Step]]) -> dict[str, Any]:
        """Takes pairs of a step of the plain pass, which has a number, and the same step in this run."""
        if last.value is None or not last.value.isfinite().all():
            first = next((step for _, step in pairs if step.value is not None and step.value.isnan().any()), last)
            raise ExportError(f"{first.place}: {first.op} gives NaN or infinity on a random graph with a lone node")
        sketches = {}
        for plain, step in pairs:
            if (number := merged.numbers.get(plain)) is not None:
                sketches[number] = sketch(step.value, merged.steps[number].get("shape", []))
        return {"output": numbers(last.value), "sketches": {k: v for k, v in sketches.items() if v}}
