"""The generated input with which any runtime can test itself."""

from collections.abc import Callable

import numpy as np

from cutlens_export.manifest import Probe
from cutlens_export.verdict import Outputs
from cutlens_training.photos.framing import Pixels

# int8 kernels round differently on different processors.
_TOLERANCE = 0.05


def probe_pixels(size: int) -> Pixels:
    """Waves of colour. They differ by row, column and channel, so a swapped axis shows."""
    rows, columns = np.mgrid[:size, :size]
    waves = [np.sin(columns / 5), np.sin(rows / 9), np.sin((rows + 2 * columns) / 14)]
    return (np.stack(waves, axis=2) * 50 + (160, 100, 90)).astype(np.uint8)


def make_probe(outputs: Outputs) -> Probe:
    return Probe(
        expected={name: values.tolist() for name, values in outputs.items()},
        tolerance={
            name: _TOLERANCE * max(1, np.abs(values).max()) for name, values in outputs.items()
        },
    )


def probe_failure(probe: Probe, pixels: Pixels, run: Callable[[Pixels], Outputs]) -> str | None:
    """The name of an output that is not as expected."""
    for name, values in run(pixels).items():
        expected = probe.expected[name]
        if len(values) != len(expected) or not np.allclose(
            values, expected, 0, probe.tolerance[name]
        ):
            return name
    return None
