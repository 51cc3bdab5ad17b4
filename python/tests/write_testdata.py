"""Writes the exports that the Go tests read: PYTHONPATH=python python python/tests/write_testdata.py"""

from pathlib import Path

import gnnprobe
from models import build

FOLDER = Path(__file__).parents[2] / "testdata/pyg/exports"
NAMES = "attribute_as_weight basic_sage columns gat_attributes learned_mixture node_embedding one_logit own_gcn"

for name in NAMES.split():
    gnnprobe.export(*build(name), FOLDER / name)
