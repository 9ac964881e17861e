"""The network that finds kernels. No weights ship: it learns from composed scenes, once."""

from functools import cache

import torch
from filelock import FileLock
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from cutlens_core.errors import InputError
from cutlens_core.files import replacing
from cutlens_core.progress import note
from cutlens_core.trays.finder.network import Finder

# A change to the network or its scenes needs a new number.
_FILE = "tray-finder-3.safetensors"


@cache
def load_finder() -> Finder:
    path = user_cache_path("cutlens", ensure_exists=True) / _FILE
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            from cutlens_core.trays.finder.teaching import teach_finder

            note(f"The tray finder is set up once, which takes a few minutes. It is kept in {path}")
            weights = {name: t.contiguous() for name, t in teach_finder().state_dict().items()}
            with replacing(path) as temporary:
                temporary.write_bytes(save(weights))
    finder = Finder().requires_grad_(False).eval()
    try:
        finder.load_state_dict(load_file(path))
    except (SafetensorError, RuntimeError) as error:
        raise InputError(f"{path}: is damaged; delete it, and it is made again") from error
    finder.fold_batch_norms()
    return finder.to(memory_format=torch.channels_last)
