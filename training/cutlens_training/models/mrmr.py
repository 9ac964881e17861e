"""Scoring features by minimum redundancy and maximum relevance, each feature once."""

import torch
from torch import Tensor
from torch.nn import functional

_BLOCK = 256


def three_states(features: Tensor) -> Tensor:
    """0, 1 or 2: more than half a deviation under the feature's mean, near it, or over it."""
    centred, margin = features - features.mean(0), features.std(0) / 2
    return 1 + (centred > margin).long() - (centred < -margin).long()


def mrmr_scores(states: Tensor, labels: Tensor) -> Tensor:
    """Mutual information with the label, less the mean of that with every other feature."""
    indicators = functional.one_hot(states, 3).float()
    relevance = _information(indicators, functional.one_hot(labels).float()[:, None])[:, 0]
    with_all = torch.cat(
        [_information(block, indicators).sum(1) for block in indicators.split(_BLOCK, 1)]
    )
    with_itself = torch.special.entr(indicators.mean(0)).sum(1)
    return relevance - (with_all - with_itself) / (states.shape[1] - 1)


def _information(first: Tensor, second: Tensor) -> Tensor:
    """In nats, between each pair of variables. Both are one-hot: (photos, variables, states)."""
    joint = torch.einsum("nia,njb->iajb", first, second) / len(first)
    own = [torch.special.entr(each.mean(0)).sum(1) for each in (first, second)]
    return own[0][:, None] + own[1] - torch.special.entr(joint).sum((1, 3))
