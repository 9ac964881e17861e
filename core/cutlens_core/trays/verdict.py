"""A verdict on each kernel of a tray, and what they add up to."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from cutlens_core.bundle.manifest import Contract
from cutlens_core.errors import InputError
from cutlens_core.photos.decode import Photo
from cutlens_core.trays.cutouts import cut_cell, cut_out, plain_framing, possible_frames
from cutlens_core.trays.finding import Kernel, Tray
from cutlens_core.verdicts.recogniser import Recogniser
from cutlens_core.verdicts.sample import commonest_refusal, mean_probabilities
from cutlens_core.verdicts.verdict import Outcome, Verdict

AT_EDGE = "cut off by the edge"
SIZE_UNKNOWN = "size unknown"
MAX_FRAME = 4000


@dataclass(frozen=True)
class KernelVerdict(Verdict):
    box: tuple[float, float, float, float]  # Left, top, right, bottom, as shares of the photo.


@dataclass(frozen=True)
class UnsoundShare:
    """By count. The standards grade by mass, which a photo can't give."""

    sound_label: str
    kernels: int
    share: float | None  # Of the recognised kernels.
    interval: tuple[float, float]


@dataclass(frozen=True)
class TrayVerdict(Verdict):
    count: int
    counts: dict[str, int]
    unanswered: int
    unsound: UnsoundShare | None
    kernels: list[KernelVerdict]


def kernel_photos(
    tray: Tray, contract: Contract | None, frame: int | None
) -> Iterator[list[Photo]]:
    """Each kernel alone, framed like the contract's training kernels, at each possible scale.

    `frame` settles the scale: the side of one training photo, in the tray photo's pixels.
    """
    if frame is not None and not 8 <= frame <= MAX_FRAME:
        raise InputError(f"A kernel's frame must be from 8 to {MAX_FRAME} pixels", "frame")
    if not tray.kernels:
        return
    known = contract and contract.kernel_framing
    framing = known or plain_framing(tray)
    frames = [frame / tray.photo.reduction] if frame else possible_frames(tray, framing)
    for kernel in tray.kernels:
        if contract and not known and kernel.cell:
            yield [cut_cell(tray.photo, kernel)]
        else:
            yield [cut_out(tray.photo, kernel, framing, side) for side in frames]


def judge_tray(
    recogniser: Recogniser, tray: Tray, sound: str | None, frame: int | None
) -> TrayVerdict:
    """The tray as a whole is recognised as the label that most of its whole kernels have."""
    cut_outs = kernel_photos(tray, recogniser.contract, frame)
    kernels = [
        _placed(
            _at_any_scale([recogniser.judge(recogniser.preprocess(p)) for p in photos]),
            kernel,
            tray,
        )
        for kernel, photos in zip(tray.kernels, cut_outs, strict=True)
    ]
    whole = [kernel for kernel in kernels if kernel.reason != AT_EDGE]
    found = Counter(kernel.label for kernel in kernels)
    counts = {label.name: found[label.name] for label in recogniser.contract.labels}
    top = max(counts, key=counts.__getitem__)
    label = top if counts[top] > len(whole) / 2 else None
    outcome: Outcome
    reason: str | None
    if label:
        outcome, reason = "recognised", None
    elif not kernels:
        outcome, reason = "retake", "no kernels found"
    elif sum(counts.values()) > len(whole) / 2:
        outcome, reason = "unsure", "mixed kernels"
    else:
        outcome, reason = commonest_refusal(whole or kernels)
    probabilities = mean_probabilities(whole or kernels) if kernels else dict.fromkeys(counts, 0.0)
    return TrayVerdict(
        outcome=outcome,
        reason=reason,
        label=label,
        confidence=max(probabilities.values()),
        probabilities=probabilities,
        count=len(kernels),
        counts=counts,
        unanswered=found[None],
        unsound=unsound_share(whole, sound) if sound and whole else None,
        kernels=kernels,
    )


def unsound_share(kernels: Sequence[Verdict], sound: str) -> UnsoundShare:
    """Clopper and Pearson's 95% interval, wide enough for the unanswered to go either way.

    Odd kernels are refused more often than sound ones, so leaving them out would flatter a lot.
    """
    total, unanswered = len(kernels), sum(kernel.label is None for kernel in kernels)
    least = sum(kernel.label not in (None, sound) for kernel in kernels)
    most = least + unanswered
    return UnsoundShare(
        sound_label=sound,
        kernels=least,
        share=least / (total - unanswered) if total > unanswered else None,
        interval=(
            float(betaincinv(least, total - least + 1, 0.025)) if least else 0.0,
            float(betaincinv(most + 1, total - most, 0.975)) if most < total else 1.0,
        ),
    )


def _at_any_scale(verdicts: list[Verdict]) -> Verdict:
    least_sure = min(verdicts, key=lambda verdict: verdict.confidence)
    if len({verdict.label for verdict in verdicts}) == 1:
        return least_sure
    return dataclasses.replace(least_sure, outcome="unsure", reason=SIZE_UNKNOWN, label=None)


def _placed(verdict: Verdict, kernel: Kernel, tray: Tray) -> KernelVerdict:
    if kernel.at_edge:
        # It would pass for a broken one.
        verdict = dataclasses.replace(verdict, outcome="retake", reason=AT_EDGE, label=None)
    left, top, right, bottom = np.divide(kernel.box, 2 * tray.photo.size).round(5).tolist()
    return KernelVerdict(**vars(verdict), box=(left, top, right, bottom))
