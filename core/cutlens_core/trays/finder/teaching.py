"""Training the finder on composed scenes."""

import torch
from torch import Tensor
from torch.nn import functional

from cutlens_core.progress import track
from cutlens_core.trays.finder.chance import Chance
from cutlens_core.trays.finder.layouts import LEAST_WIDTH, MOST_WIDTH, lay_out
from cutlens_core.trays.finder.network import Finder
from cutlens_core.trays.finder.painting import clutter, paint

_STEPS, _LEARNING_RATE = 2400, 8e-3
_LAID_AT_ONCE = 24
# Of each kind of scene, in a batch.
_USUAL, _WRONG_SIZE, _CLUTTER = 24, 3, 5
_CORE = 0.6


class _Scenes:
    """Laying kernels out is slow, so that is done once. Each layout is painted anew every time."""

    def __init__(self) -> None:
        self._generator = torch.Generator().manual_seed(0)

        def layouts(batches: int, *options: float) -> Tensor:
            chance = Chance(_LAID_AT_ONCE, self._generator)
            return torch.cat([lay_out(chance, *options).half() for _ in range(batches)])

        self._usual = layouts(90, LEAST_WIDTH, MOST_WIDTH)
        # These belong to another level of the pyramid.
        self._wrong_size = torch.cat([layouts(8, 2, 3.8), layouts(6, 50, 160)])

    def _some(self, layouts: Tensor, count: int) -> Tensor:
        return layouts[Chance(count, self._generator).pick(len(layouts))].float()

    def batch(self) -> tuple[Tensor, Tensor]:
        usual, wrong = self._some(self._usual, _USUAL), self._some(self._wrong_size, _WRONG_SIZE)
        pictures = [
            paint(Chance(_USUAL + _WRONG_SIZE, self._generator), torch.cat([usual, wrong])),
            clutter(Chance(_CLUTTER, self._generator)),
        ]
        out, cover = usual[:, 1:2], usual[:, 6:]
        marks = torch.cat([cover, ((_CORE - out) * 8 + 0.5).clamp(0, 1)], 1)
        nothing = marks.new_zeros(_WRONG_SIZE + _CLUTTER, *marks.shape[1:])
        return torch.cat(pictures), torch.cat([marks, nothing])


@torch.enable_grad()
def teach_finder() -> Finder:
    scenes = _Scenes()
    with torch.random.fork_rng(()):
        torch.manual_seed(0)
        finder = Finder().to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(finder.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _LEARNING_RATE, _STEPS, pct_start=0.1)
    # Cores tell kernels apart, which is the hard part.
    weights = torch.tensor([1, 2.5]).view(2, 1, 1)
    for _ in track(range(_STEPS), "Setting up the tray finder"):
        pictures, truth = scenes.batch()
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            logits = finder(pictures)
        optimizer.zero_grad()
        functional.binary_cross_entropy_with_logits(logits.float(), truth, weights).backward()
        optimizer.step()
        schedule.step()
    return finder
