import numpy as np
import pytest
import torch
from scipy.special import softmax

from cutlens_training.dataset.split import Example
from cutlens_training.evaluation.calibration import choose_temperature
from cutlens_training.evaluation.inference import Predictions
from cutlens_training.evaluation.thresholds import (
    WRONG_RATE,
    confidence_threshold,
    likeness_threshold,
)
from cutlens_training.fitting.trainer import balanced_loss
from cutlens_training.models.likeness import Likeness


def predictions(logits, truth, likeness=None, groups=100):
    examples = [
        Example(name="", label=label, group=str(at % groups), part="val", slot=at)
        for at, label in enumerate(truth)
    ]
    return Predictions(examples, None, None, logits, None, likeness)


def calibrated(count, scale, seed):
    random = np.random.default_rng(seed)
    logits = random.normal(0, scale, (count, 3))
    return predictions(logits, (logits + random.gumbel(size=logits.shape)).argmax(1))


def least_confidence(held_out):
    return confidence_threshold(held_out, np.ones(len(held_out.logits), bool)).minimum


@pytest.mark.parametrize("scale", [1, 2, 4])
def test_the_stated_rate_holds_on_new_photos_however_hard_the_task(scale):
    minimum, new = least_confidence(calibrated(5000, scale, 0)), calibrated(20_000, scale, 1)
    wrong = (~new.right & (new.probabilities.max(1) >= minimum)).mean()
    assert wrong == pytest.approx(WRONG_RATE, abs=0.006)


def test_a_model_that_is_surest_when_wrong_gives_no_answer():
    held_out = predictions(np.array([[9.0, 0]] * 5 + [[1, 0]] * 5), [1] * 5 + [0] * 5)
    assert least_confidence(held_out) > held_out.probabilities.max()


def test_a_rare_labels_mistakes_count_as_much():
    logits = np.array([[3.0, 0]] * 500 + [[2, 0]] * 502 + [[0, 3]] * 8)
    minimum = least_confidence(predictions(logits, [0] * 1000 + [1] * 10))
    assert softmax([2, 0])[0] < minimum < softmax([3, 0])[0]


def test_no_mistakes_in_a_few_groups_or_photos_prove_little():
    confidence = np.linspace(0.55, 0.99, 1000)
    logits = np.log(np.stack([confidence, 1 - confidence], 1))
    logits[::2] = logits[::2, ::-1]
    held_out = predictions(logits, logits.argmax(1))
    assert (confidence >= least_confidence(held_out)).sum() > 900
    few_groups = predictions(logits, logits.argmax(1), groups=4)
    assert (confidence >= least_confidence(few_groups)).sum() == pytest.approx(400, abs=10)
    assert least_confidence(predictions(logits[::20], logits[::20].argmax(1))) > least_confidence(
        held_out
    )


@pytest.mark.parametrize(("photos", "is_trusted"), [(60, False), (600, True)])
def test_beating_the_teacher_on_a_few_photos_is_taken_for_luck(photos, is_trusted):
    found = calibrated(photos, 4, 0)
    alone, better, worse = (
        choose_temperature(found.logits, found.truth, right)
        for right in (None, np.ones(photos, bool), np.arange(photos) % 2 == 0)
    )
    assert alone == better <= worse and (better == worse) == is_trusted


@pytest.mark.parametrize(("others", "refused"), [(0.0, 0), (0.6, 0.2)])
def test_likeness_is_set_between_a_label_and_the_labels_left_out(others, refused):
    own = np.linspace(0.5, 0.7, 200)
    likeness = np.stack([own, np.full(200, others)], 1)
    held_out = predictions(np.tile([1.0, 0], (200, 1)), [0] * 200, likeness)
    minimum = likeness_threshold(held_out).minimum
    assert (own < minimum).mean() == refused and minimum > 0.25
    assert (own < likeness_threshold(held_out, 0.1).minimum).mean() == 0.1


def clouds(*centres):
    random = np.random.default_rng(0)
    return np.concatenate([random.normal(c, 0.3, (20, 4)) for c in centres]).astype("f")


def test_a_photo_of_other_is_unlike_the_label_that_it_lies_near():
    label, far, other = [3, 0, 0, 0], [-3, 0, 0, 0], [3, 0.8, 0, 0]
    photos = torch.tensor([label, other], dtype=torch.float32)
    without = Likeness.of(clouds(label, far), np.arange(40) // 20, 2)(photos)[:, 0]
    with_other = Likeness.of(clouds(label, far, other), np.arange(60) // 20, 2)(photos)[:, 0]
    assert with_other[0] == pytest.approx(without[0]) and with_other[1] < without[1] - 0.5


def test_no_prototype_is_one_photos_embedding():
    embeddings = np.random.default_rng(0).normal(size=(80, 16)).astype("f")
    likeness = Likeness.of(embeddings, np.arange(80) % 2, 2)
    assert likeness(torch.from_numpy(embeddings)).max() < 0.999


def test_an_uneven_folder_pushes_no_photo_toward_the_rare_label():
    """With features that say nothing, and with features that say everything."""
    labels = torch.tensor([0] * 300 + [1] * 20)
    for features, common, rare in ((labels * 0, 0.5, 0.5), (labels, 0.91, 0.99)):
        logits = torch.zeros(2, 2, requires_grad=True)
        optimizer = torch.optim.Adam([logits], 0.1)
        for _ in range(400):
            optimizer.zero_grad()
            balanced_loss(logits[features], labels, labels.bincount() / 320).backward()
            optimizer.step()
        of_truth = logits[features].softmax(1)[range(320), labels]
        assert [of_truth[0].item(), of_truth[-1].item()] == pytest.approx([common, rare], abs=0.01)
