import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from cutlens_training.evaluation.metrics import feature_spread, grouped_interval, score


def test_label_scores_match_scikit_learn():
    truth, answers = np.random.default_rng(0).integers(0, 3, (2, 200))
    scores = score(truth, answers, list(map(str, range(200))), ["a", "b", "c"])
    ours = [(row.precision, row.recall, row.f1, row.photos) for row in scores.by_label]
    assert np.allclose(np.transpose(ours), precision_recall_fscore_support(truth, answers))
    assert scores.by_label[1].specificity == pytest.approx((answers[truth != 1] != 1).mean())


def test_a_label_with_nothing_to_count_has_no_ratio():
    absent = score([0, 0], [0, 0], ["x", "y"], ["a", "b"]).by_label[1]
    assert (absent.precision, absent.recall, absent.specificity) == (None, None, 1)


def test_independent_photos_get_about_the_binomial_interval():
    interval = grouped_interval(np.arange(100) < 90, list(map(str, range(100))))
    assert interval == pytest.approx((0.824, 0.951), abs=0.002)


def test_more_photos_of_the_same_pieces_do_not_narrow_the_interval():
    right, groups = np.arange(10) < 8, np.array(list("abcdefghij"))
    assert (
        grouped_interval(right.repeat(50), groups.repeat(50))[0]
        <= grouped_interval(right, groups)[0]
    )
    assert grouped_interval(np.ones(300, bool), list("abc") * 100)[0] < 0.3


@pytest.mark.parametrize(("groups", "size"), [(6, 44), (3, 5), (40, 1), (20, 10)])
def test_a_mistake_never_raises_the_intervals_lower_end(groups, size):
    names = [str(at % groups) for at in range(groups * size)]
    lows = [grouped_interval(np.arange(len(names)) >= wrong, names)[0] for wrong in range(4)]
    assert lows == sorted(lows, reverse=True) and lows[0] - lows[1] < 0.05


def test_feature_spread():
    features = np.array([[3, 0], [0, 2], [-1, 0], [-5, 0]], np.float32)
    spread = feature_spread(features, np.array([0, 0, 1, 1]))
    assert spread.within_class_variance == pytest.approx(0.25)
    assert spread.centre_distance == pytest.approx(np.hypot(1.5, 0.5))


def test_the_interval_also_holds_for_an_even_mix_of_labels():
    truth, answers = [0] * 300 + [1] * 20, [0] * 306 + [1] * 14
    found = score(truth, answers, [str(number) for number in range(320)], ["good", "bad"])
    assert found.interval[0] < 0.85 and found.accuracy == 314 / 320 < found.interval[1] < 1
