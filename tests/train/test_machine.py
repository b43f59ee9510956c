import subprocess
import sys

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from pocketderm_train.errors import RunError
from pocketderm_train.machine import Machine, claim_machine
from pocketderm_train.teaching import teach

TORCHRUN = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
LOOPBACK = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]


def taught(recipe, course, machine, folder):
    folder.mkdir()
    return teach(recipe, course, machine, folder, folder)


def test_two_processes_learn_what_one_does(cli, long_tail, tmp_path):
    """Without batch norm, whose statistics are each process's own, only rounding differs."""
    arguments = ["train", long_tail, "--recipe=kde-st", "--device=cpu"] + [
        f"--set={setting}"
        for setting in (
            "student={network='test_vit', input_size=32}",
            "schedule={epochs=3, batch_size=8, learning_rate=0.01}",
            "ensemble={networks=['test_vit', 'test_vit2'], pretrained=false}",
            "ensemble.schedule={epochs=1, batch_size=8, optimiser='sgd', learning_rate=0.01}",
            "mixup.between=['middle', 'tail']",
        )
    ]
    one = cli(*arguments, "--out", tmp_path / "one" / "run")
    assert one.returncode == 0, one.stderr
    command = [*TORCHRUN, *LOOPBACK, "-m", "pocketderm_cli", *arguments, "--out", "two/run"]
    two = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert two.returncode == 0, two.stderr
    assert '"2 \\u00d7 cpu' in (tmp_path / "two/run/run.json").read_text()
    assert two.stdout.count("balanced accuracy") == one.stdout.count("balanced accuracy") > 0

    curves = [
        [float(cell) for line in lines[1:] for cell in line.split(",")]
        for name in ("one", "two")
        for lines in [(tmp_path / name / "run/history.csv").read_text().splitlines()]
    ]
    assert curves[0] == pytest.approx(curves[1], abs=1e-4)


def test_workers_prepare_the_same_batches(tiny, course, tmp_path):
    alone = taught(tiny("quick"), course, Machine(), tmp_path / "alone")
    helped = taught(tiny("quick"), course, Machine(workers=1), tmp_path / "helped")
    assert alone.history == helped.history


@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16])
def test_mixed_precision_follows_full_precision(tiny, course, tmp_path, half):
    """An epoch is one step here, so the first shows the same weights in either precision."""
    settings = (
        "student.network=test_vit",
        "loss.adversarial=1",
        "schedule={epochs=10, batch_size=40}",
    )
    full = taught(tiny("quick", *settings), course, Machine(), tmp_path / "full").history
    mixed = taught(tiny("quick", *settings), course, Machine(half=half), tmp_path / "mixed").history
    assert mixed[0] != full[0]
    assert mixed[0]["labels"] == pytest.approx(full[0]["labels"], rel=0.02)
    assert mixed[-1]["teacher_map"] < 0.95 * mixed[0]["teacher_map"]


class OneDevice(TorchDispatchMode):
    """Lets the meta device, which holds no values, stand in for a GPU, and is as strict as one."""

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs, aten = kwargs or {}, torch.ops.aten
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        if func is aten._local_scalar_dense.default and args[0].is_meta:
            return True
        if func is aten._to_copy.default and args[0].is_meta and kwargs.get("device") == CPU:
            return torch.ones(args[0].shape)
        if func is not aten.copy_.default:
            assert len({tensor.device for tensor in tensors if tensor.ndim}) <= 1, func
        return func(*args, **kwargs)


CPU = torch.device("cpu")


@pytest.mark.parametrize("name", ["quick", "ant", "kde-at", "arpl"])
def test_every_tensor_follows_the_device(tiny, course, tmp_path, name):
    settings = ["schedule={epochs=1, batch_size=40, optimiser='sgd'}", "student.input_size=64"]
    if name == "kde-at":
        settings.append("ensemble.schedule.optimiser=sgd")
    recipe = tiny(name, *settings)
    taught(recipe, course, Machine(), tmp_path / "teachers")
    with OneDevice():
        done = teach(recipe, course, Machine(torch.device("meta")), tmp_path, tmp_path / "teachers")
    assert {weight.device for weight in done.members[0].parameters()} == {CPU}


def test_a_missing_device_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(RunError, match="no device 'cuda' here"), claim_machine("cuda"):
        pass
