"""Compiles and runs the programs that plugin.c sends, with XLA's CPU compiler in JAX.

A request starts with two numbers: -1 and the length of a program's text, or a program's number and
its count of arrays. An answer starts with the length of an error's text, which is 0 for none.
"""

import struct
import sys
from typing import Any

import jax
import numpy as np
from jax.extend.backend import get_backend, get_compile_options

TYPES = [np.dtype(code) for code in "V ? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()]  # by PJRT_Buffer_Type
MOST_AXES = 8
HEAD = struct.Struct(f"{MOST_AXES + 3}q")  # that of a PJRT_Buffer
PAIR = struct.Struct("2q")
read = sys.stdin.buffer.read


def read_array() -> jax.Array:
    kind, rank, *dims, size = HEAD.unpack(read(HEAD.size))
    return jax.device_put(np.frombuffer(read(size), TYPES[kind]).reshape(dims[:rank]))


def packed(x: np.ndarray) -> bytes:
    return HEAD.pack(TYPES.index(x.dtype), x.ndim, *x.shape, *[0] * (MOST_AXES - x.ndim), x.nbytes) + x.tobytes()


def answer(programs: list[Any], which: int, count: int) -> bytes:
    if which >= 0:
        outputs = programs[which].execute([read_array() for _ in range(count)])
        return b"".join(packed(np.asarray(x)) for x in outputs)
    backend = get_backend("cpu")
    programs.append(backend.compile_and_load(read(count).decode(), backend.devices()[:1], get_compile_options(1, 1)))
    return PAIR.pack(len(programs) - 1, len(programs[-1].get_output_memory_kinds()[0]))


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    programs: list[Any] = []
    while request := read(PAIR.size):
        try:
            reply = struct.pack("q", 0) + answer(programs, *PAIR.unpack(request))
        except Exception as error:
            text = repr(error).encode()
            reply = struct.pack("q", len(text)) + text
        sys.stdout.buffer.write(reply)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
