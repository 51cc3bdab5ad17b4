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
    module: str  # such as "convs.0 (TAGConv)", or "" in the model's own forward
    helper: str = ""  # the function of PyG's that the line called, if it is no module

    def __str__(self) -> str:
        return f"{self.line}, in {self.module}" if self.module else self.line


def locate(frames: Iterable[tuple[FrameType, int]], names: dict[nn.Module, str]) -> Place:
    """Takes frames with their line numbers, innermost first, and looks no further than the model's call."""
    own = library = module = helper = ""
    for frame, number in frames:
        if frame.f_code is call.__code__:
            break
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        line = f"{PureWindowsPath(frame.f_code.co_filename).name}:{number}"
        if package == "torch_geometric":
            library = line
            helper = helper if own else "" if "self" in frame.f_locals else frame.f_code.co_name
        elif package not in ("torch", "gnnprobe") and frame.f_code.co_name not in _GENERATED:
            own = own or line
        owner = frame.f_locals.get("self")
        if not module and isinstance(owner, nn.Module) and names.get(owner):
            module = f"{names[owner]} ({type(owner).__name__})"
    return Place(own or library or "forward", module, helper)
