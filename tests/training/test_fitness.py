from datetime import date

import numpy as np
import pytest

from cutlens_core.bundle.manifest import DecisionRule, Threshold
from cutlens_core.tasks import built_in_tasks
from cutlens_training.dataset.split import Example
from cutlens_training.evaluation.fitness import assess
from cutlens_training.report.conclusion import conclusion

MUTTON = built_in_tasks()["mutton"]
TRUTH = np.arange(300) % 3


def fitness_of(answers, confidence=0.9, truth=TRUTH, market_right=None, **sources):
    examples = [
        Example(name="", label=label, group=str(at % 60), part="val", slot=at).model_copy(
            update={name: of(at) for name, of in sources.items()}
        )
        for at, label in enumerate(truth)
    ]
    outputs = [
        {"probabilities": np.where(np.arange(3) == at, sure, (1 - sure) / 2), "confidence": sure}
        for at, sure in zip(answers, np.broadcast_to(confidence, len(truth)), strict=True)
    ]
    unsure = [Threshold(score="confidence", minimum=0.8, outcome="unsure")]
    return assess(
        DecisionRule(labels=MUTTON.labels, thresholds=unsure),
        outputs,
        examples,
        examples,
        market_right,
    )


@pytest.mark.parametrize(
    ("answers", "confidence", "fault"),
    [
        (TRUTH, 0.9, None),
        (TRUTH, np.where(np.arange(300) < 24, 0.9, 0.5), "hardly answers"),
        (np.random.default_rng(0).integers(0, 3, 300), 0.9, "guesses"),
    ],
)
def test_a_useless_model_is_told_apart(answers, confidence, fault):
    assert fitness_of(answers, confidence).fault == fault


def test_always_naming_the_commonest_label_is_guessing():
    assert fitness_of([0] * 300, truth=np.array([0] * 280 + [1, 2] * 10)).fault == "guesses"


def test_finding_some_of_a_rare_label_with_no_false_alarm_is_not_guessing():
    truth = np.array([0] * 60 + [1] * 3 + [2] * 3)
    assert fitness_of([0] * 60 + [0, 0, 1] + [0, 0, 2], truth=truth).fault is None


@pytest.mark.parametrize(
    ("photos", "mistakes", "is_fit"),
    [(300, 20, True), (9, 0, False), (24, 1, False), (45, 18, False)],
)
def test_a_model_is_called_fit_only_if_that_is_shown(photos, mistakes, is_fit):
    answers = np.where(np.arange(photos) < mistakes, (TRUTH[:photos] + 1) % 3, TRUTH[:photos])
    fitness = fitness_of(answers, truth=TRUTH[:photos])
    first, *_, last = conclusion(fitness, MUTTON)
    assert fitness.fault is None and "photograph more pieces" in last
    assert ("is fit" in first, "not yet shown" in first) == (is_fit, not is_fit)


def test_a_model_that_never_recognised_a_label_is_not_called_fit():
    fitness = fitness_of(TRUTH, np.where(TRUTH == 2, 0.5, 0.9))
    assert "not yet shown" in conclusion(fitness, MUTTON)[0]


def test_few_photos_without_a_mistake_promise_less():
    assert fitness_of(TRUTH).stated_wrong == 0.02
    assert fitness_of(TRUTH[:9], truth=TRUTH[:9]).stated_wrong == 0.25


def test_the_conclusion_names_what_is_confused_and_what_to_do_in_both_languages():
    fitness = fitness_of(TRUTH.clip(max=1), market_right=np.ones(300, bool))
    english, chinese = (" ".join(conclusion(fitness, MUTTON, each)) for each in ("en", "zh"))
    for phrase in (
        "answers 100% of photos",
        '"mismatch" for up to 34%',
        "worst for Hind shank: up to 100%",
        "catch 83% of false claims from one photo, and 83% from three",
        "misses Hind shank sold as Fore shank (0% caught)",
        "confuses Hind shank with Fore shank (100%)",
        "never recognised Hind shank",
        "market would do clearly better: about 100%",
        "more pieces of Hind shank",
    ):
        assert phrase in english
    assert "把羊后腿当成羊前腿（100%）" in chinese and "shank" not in chinese


def test_each_camera_gets_its_figures_and_a_label_from_one_alone_is_named():
    answers = np.where(np.arange(300) % 6 == 0, 1, TRUTH)
    fitness = fitness_of(
        answers, camera=lambda at: "AB"[at % 2 or at % 3 == 2], day=lambda _: date(2026, 5, 1)
    )
    [(source, shares)] = fitness.by_source.items()
    assert [(s.name, s.photos, s.wrong) for s in shares] == [("A", 100, 0.5), ("B", 200, 0)]
    assert (source, fitness.from_one_source) == ("camera", {"camera": ["hind shank"]})
    assert "Hind shank come from one camera" in " ".join(conclusion(fitness, MUTTON))
