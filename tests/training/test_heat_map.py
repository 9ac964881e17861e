import numpy as np
import torch

from cutlens_core.verdicts.heat_overlay import overlay
from cutlens_training.models.base import Classifier, Features
from cutlens_training.models.heat_map import logits_and_heat_map


@torch.no_grad()
def test_the_tint_lies_on_the_evidence_for_the_answer():
    model = Classifier(1, 2, 2)
    head = model.head
    head.weight.copy_(torch.eye(2))
    head.bias.copy_(torch.tensor([0.1, 0]))
    features = torch.zeros(1, 2, 4, 4)
    features[0, 1, 0, 3], features[0, 0, 3, 0] = 60, 20
    logits, heat = logits_and_heat_map(
        model, model.place_by_place(), Features(None, features, None)
    )
    torch.testing.assert_close(logits, head(features.mean((2, 3))))
    blue = overlay(np.zeros((40, 40, 3), np.uint8), heat[0].numpy())[..., 2]
    assert blue[0, -1] > 150
    assert not blue[20:].any() and not blue[:, :20].any()
