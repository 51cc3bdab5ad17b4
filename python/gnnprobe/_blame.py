"""Finds the line of the user's code that an operation comes from."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from types import FrameType

from torch import nn

from ._calling import call

# PyG writes these methods for each layer into a file of its own.
_GENERATED = {"propagate", "collect", "edge_updater", "edge_collect"}


@dataclass(frozen=True)
class Place:
    """Where an operation was called."""

    line: str  # such as "net.py:12"; no folder, since the model file may be shared
    within: str = ""  # a module, such as "convs.0 (TAGConv)", or else the user's function
    helper: str = ""  # the function of PyG's that the line called, if it is no module

    def __str__(self) -> str:
        return f"{self.line}, in {self.within}" if self.within else self.line


def locate(frames: Iterable[tuple[FrameType, int]], names: dict[nn.Module, str]) -> Place:
    """Takes frames with their line numbers, innermost first, and looks no further than the model's call.

    The line is the user's innermost one or, in a model that is all PyG's, PyG's outermost.
    """
    own = library = module = function = helper = ""
    for frame, number in frames:
        code, owner = frame.f_code, frame.f_locals.get("self")
        if code is call.__code__:
            break
        if not module and isinstance(owner, nn.Module) and names.get(owner):
            module = f"{names[owner]} ({type(owner).__name__})"
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if own or package in ("torch", "gnnprobe") or code.co_name in _GENERATED:
            continue
        line = f"{PureWindowsPath(code.co_filename).name}:{number}"  # which takes either kind of slash
        if package == "torch_geometric":
            library, helper = line, code.co_name if owner is None else ""
        else:
            own, function = line, code.co_qualname.rpartition("<locals>.")[2]
    return Place(own or library or "forward", module or function, helper)
