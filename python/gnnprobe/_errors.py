"""The package's exceptions."""


class ExportError(ValueError):
    """The model or its graph cannot be recorded. The message gives the line to blame, where there is one."""


class ProgramError(RuntimeError):
    """The gnnprobe program is missing or has failed. The message is the program's own."""
