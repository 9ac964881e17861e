"""The processes that train one run together under torchrun. Without it, a team of one."""

import atexit
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from cutlens_training.errors import CutlensError
from cutlens_training.inference import best_device
from cutlens_training.progress import console

# The others wait while the leader decodes every photo.
_PATIENCE = timedelta(hours=24)

Result = TypeVar("Result")


class LeaderFailedError(CutlensError):
    """The leader has said why; the others only stop."""


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def from_leader(self, work: Callable[[], Result]) -> Result:
        """The leader alone does `work`. All get its result, or all stop."""
        if self.size == 1:
            return work()
        shared: list[list[Result]] = [[]]
        try:
            if self.leads:
                shared = [[work()]]
        finally:
            distributed.broadcast_object_list(shared, device=torch.device("cpu"))
        if not shared[0]:
            raise LeaderFailedError(f"process {self.rank} stops, because process 0 did")
        return shared[0][0]

    def share_of(self, indices: Tensor) -> Tensor:
        """Unpadded, unlike DistributedSampler's, so that no photo counts twice."""
        return indices[self.rank :: self.size]

    def sum(self, *values: float) -> list[float]:
        totals = torch.tensor(values, dtype=torch.float64)
        if self.size > 1:
            distributed.all_reduce(totals)
        return totals.tolist()

    def averaging_gradients(self, module: nn.Module) -> nn.Module:
        return DistributedDataParallel(module) if self.size > 1 else module


@contextmanager
def join_team() -> Iterator[Team]:
    if not distributed.is_torchelastic_launched() or int(os.environ["WORLD_SIZE"]) == 1:
        yield Team()
        return
    backend = "gloo"
    if best_device().type == "cuda":
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
        backend = "cpu:gloo,cuda:nccl"
    # It is kept until exit, because a script may train more than once.
    if not distributed.is_initialized():
        distributed.init_process_group(backend, timeout=_PATIENCE)
        atexit.register(distributed.destroy_process_group)
    team = Team(distributed.get_rank(), distributed.get_world_size())
    console.quiet = not team.leads
    try:
        yield team
    finally:
        console.quiet = False
