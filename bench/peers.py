"""Times what a Python user would run, for the requests of the benchmark in main.go.

It answers each line of its input, in a process of its own.
"""

import json
import os
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import attacks
import batched
import deleting
import exported
import routenet
import stock
import torch
from models import Case, Steps

WARM_SECONDS, TOO_LONG = 2, 8  # as in measure.go

TASKS: dict[str, Callable[[Case], Steps]] = {
    "load PyG": stock.load,
    "load NumPy": stock.load_links,
    "train PyG": stock.train,
    "gnnexplainer PyG": stock.every_node,
    "gnnexplainer eager": batched.gnnexplainer,
    "gnnexplainer compiled": batched.gnnexplainer,
    "deletion eager": deleting.deletion,
    "shapley eager": deleting.shapley,
    "counterfactual eager": deleting.counterfactual,
    "exported PyG": exported.every_node,
    "cell eager": batched.gnnexplainer,
    "one-node PyG": stock.one_node,
    "pgexplainer PyG": stock.pgexplainer,
    "attention PyG": stock.attention,
    "saliency eager": batched.saliency,
    "integrated-gradients eager": batched.integrated_gradients,
    "occlusion eager": batched.occlusion,
    "fidelity eager": batched.fidelity,
    "curve eager": batched.curve,
    "search PyG": attacks.prbcd,
    "quick-search PyG": attacks.prbcd,
    "prbcd PyG": attacks.prbcd,
    "grbcd PyG": attacks.grbcd,
    "pgd eager": attacks.pgd,
    "minmax eager": attacks.pgd,
    "meta eager": attacks.meta,
    "dice PyG": attacks.dice,
    "rewire PyG": attacks.dice,
    "t-sne scikit-learn": stock.tsne,
    "iterative eager": routenet.iterative,
    "netxplain eager": routenet.learned,
}


@dataclass
class Run:
    seconds: float
    spent: float
    extrapolated: bool


def now() -> float:
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()


def run(steps: Steps) -> Run:
    """Takes all the steps, or enough to tell. The first may compile, so it is no guide to the rest."""
    start, total, done = now(), next(steps), 0
    for _ in steps:
        if (done := done + 1) == 1:
            first = now()
        if 2 < done < total and time.perf_counter() - first > WARM_SECONDS:
            end = now()
            return Run(end - start + (total - done) * (end - first) / (done - 1), end - start, True)
    seconds = now() - start
    return Run(seconds, seconds, False)


def measure(task: Callable[[Case], Steps], case: Case) -> str:
    cold, warm = run(task(case)), list[Run]()
    while sum(max(r.spent, 0.01) for r in warm) < WARM_SECONDS and (cold.spent < TOO_LONG or case.peer == "compiled"):
        warm.append(run(task(case)))
    best = min(warm or [cold], key=lambda r: r.seconds)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    answer = {"Cold": cold.seconds, "Warm": best.seconds if warm else 0, "MB": peak, "Extrapolated": best.extrapolated}
    return json.dumps(answer | {"Note": case.note})


def serve() -> None:
    answers: dict[object, bytes] = {}  # several of our attacks have the same peer
    for line in sys.stdin:
        request = json.loads(line)
        task = TASKS[request["Task"] + " " + request["Peer"]]
        key = (task, request["Data"]) if task is attacks.prbcd else line
        if key not in answers:
            reading, writing = os.pipe()
            if not os.fork():
                os.dup2(2, 1)
                os.write(writing, measure(task, Case(request)).encode() + b"\n")
                os._exit(0)
            os.close(writing)
            if os.wait()[1]:
                sys.exit(f"the peer failed on {line}")
            answers[key] = os.read(reading, 4096)
            os.close(reading)
        os.write(1, answers[key])


if __name__ == "__main__":
    serve()
