"""The tests need the program: on PATH, or named by GNNPROBE_PROGRAM."""

import pytest
import torch

torch.set_num_threads(1)  # the graphs are tiny


@pytest.fixture(autouse=True)
def no_shared_store(tmp_path, monkeypatch):
    monkeypatch.setenv("GNNPROBE_CACHE", str(tmp_path / "store"))
