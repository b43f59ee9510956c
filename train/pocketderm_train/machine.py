"""Where training runs: the device, its precision, and the other processes under torchrun."""

import atexit
import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from pocketderm import PocketdermError
from pocketderm_train.errors import RunError

T = TypeVar("T")

_MAX_WORKERS = 8
_PATIENCE = timedelta(days=1)  # the others wait while the first process reads the photos


@dataclass(frozen=True)
class Machine:
    device: torch.device = torch.device("cpu")  # noqa: RUF009
    half: torch.dtype | None = None
    """The 16-bit type for mixed precision, if any."""
    workers: int = 0
    """Processes that prepare batches. On a CPU they would only take cores from the network."""
    rank: int = 0
    processes: int = 1

    def __str__(self) -> str:
        return f"{self.processes} × {self.device.type}, {self.half or torch.float32}"

    def autocast(self) -> contextlib.AbstractContextManager[Any]:
        return (
            torch.autocast(self.device.type, self.half) if self.half else contextlib.nullcontext()
        )

    def once(self, work: Callable[[], T]) -> T:
        """Do `work` in the first process. Every process gets its result, or its error."""
        if self.processes == 1:
            return work()
        parcel: list[Any] = [None]
        if self.rank == 0:
            try:
                parcel = [work()]
            except (PocketdermError, OSError) as error:
                parcel = [error]
        distributed.broadcast_object_list(parcel)
        if isinstance(parcel[0], Exception):
            raise parcel[0]
        result: T = parcel[0]
        return result

    def wait(self) -> None:
        """Return once every process has come this far."""
        if self.processes > 1:
            distributed.barrier()

    def average(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor by its mean over the processes."""
        if self.processes > 1:
            flat = torch.cat([tensor.flatten() for tensor in tensors]) / self.processes
            distributed.all_reduce(flat)
            for tensor, mean in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
                tensor.copy_(mean.view(tensor.shape))


@contextlib.contextmanager
def claim_machine(device: str | None = None) -> Iterator[Machine]:
    """Use `device`, by default CUDA or MPS where present, and join torchrun's other processes."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    usable = [name for name, there in present.items() if there]
    kind = device or usable[0]
    if kind not in usable:
        raise RunError(f"no device {kind!r} here; choose from {', '.join(usable)}")
    rank, processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    machine = Machine(torch.device(kind), rank=rank, processes=processes)
    if kind == "cuda":
        index = int(os.environ.get("LOCAL_RANK", 0))
        torch.cuda.set_device(index)
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        cores = (os.cpu_count() or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        half, workers = torch.bfloat16 if native else torch.float16, min(_MAX_WORKERS, cores)
        machine = Machine(torch.device(kind, index), half, workers, rank, processes)
    if processes > 1 and not distributed.is_initialized():
        # It lasts as long as the process, so that several runs can follow one another.
        distributed.init_process_group("nccl" if kind == "cuda" else "gloo", timeout=_PATIENCE)
        atexit.register(distributed.destroy_process_group)
    with torch.random.fork_rng(devices=[machine.device.index] if kind == "cuda" else []):
        yield machine


def once(work: Callable[[], T], device: str | None) -> T:
    """`Machine.once`, for work between runs."""
    with claim_machine(device) as machine:
        return machine.once(work)
