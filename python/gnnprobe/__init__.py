"""Hands a PyTorch Geometric model to the gnnprobe program. docs/pyg.md in the repository describes it."""

from ._errors import ExportError, ProgramError
from ._export import export
from ._program import attack, explain

__all__ = ["ExportError", "ProgramError", "attack", "explain", "export"]
