"""Each model gives PyG's answers in the program, or is refused with its reason."""

import gnnprobe
import pytest
import torch
from helpers import OnGraph, classes, explainer, predict, program, uncached
from models import MODELS, REFUSED, build, run


@pytest.mark.parametrize("name", MODELS)
def test_output_and_attack_are_pygs(name, tmp_path):
    model, data = build(name)
    gnnprobe.export(model, data, tmp_path)
    with torch.no_grad():
        expected = run(model, data)
    torch.testing.assert_close(predict(tmp_path), expected.float(), rtol=0, atol=1e-4)
    if name == "mlp":
        return  # no edge matters to it

    flags = dict(flips=6, effort=0.1, targets="0-39")
    edited = gnnprobe.attack(model, data, return_data=True, **flags)
    assert not torch.equal(edited.edge_index, data.edge_index)
    edited.adj_t = edited.edge_index
    with torch.no_grad():
        expected = run(uncached(model), edited)
    out = tmp_path / "edited.npz"
    printed = program("attack", tmp_path, "--out", out, *(f"--{key}={value}" for key, value in flags.items()))
    assert printed["mcr"] == pytest.approx(100 * (classes(expected) != data.y.flatten()).float().mean().item())
    torch.testing.assert_close(predict(tmp_path, "--flips", out), expected.float(), rtol=0, atol=1e-4)


# PyG's explainer finds nothing to mask in the first two, and fails to mask the others.
UNMASKED = {"mlp", "plain_torch", "own_with_both_loops", "own_subclass"}


@pytest.mark.parametrize("name", sorted(MODELS.keys() - UNMASKED))
def test_masks_are_pygs(name):
    model, data = build(name)
    ours = gnnprobe.explain(model, data, 5, method="gnnexplainer", epochs=20, init_std=0)
    pyg = explainer(OnGraph(uncached(model), data), ours.prediction, epochs=20)
    theirs = pyg(torch.empty(data.num_nodes, 1), data.edge_index, index=5)
    torch.testing.assert_close(ours.edge_mask, theirs.edge_mask.float(), rtol=0, atol=1e-3)
    assert torch.equal(ours.target, theirs.target)


@pytest.mark.parametrize("name", REFUSED)
def test_refusal_names_its_cause(name, tmp_path):
    make, phrases = REFUSED[name]
    torch.manual_seed(0)
    with pytest.raises((gnnprobe.ExportError, gnnprobe.ProgramError)) as raised:
        gnnprobe.export(*make(), tmp_path)
        predict(tmp_path)
    for phrase in phrases:
        assert phrase in str(raised.value)
