"""A study's report: one page with its tables, training curves and feature plots."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cutlens.study import tables
from cutlens.study.plan import Plan
from cutlens.study.splits import COPIES
from cutlens.study.summary import Summary, trials_of
from cutlens.study.trials import Features, Outcome, Trial
from cutlens_core.files import replacing
from cutlens_core.pages import write_page
from cutlens_core.tasks.colours import label_colour
from cutlens_training.dataset.summary import count_table
from cutlens_training.report.page import STYLE
from cutlens_training.report.pictures import epoch_axes, feature_scatter, plot_uri

_CURVES = {"train_loss": "Training loss", "validation_accuracy": "Validation accuracy"}


def write_study_report(path: Path, plan: Plan, summary: Summary, trials: Sequence[Trial]) -> None:
    outcomes = [[t.outcome() for t in trials_of(variant, trials)] for variant in plan.variants]
    audit = trials[0].split.audit
    page = {
        "style": STYLE,
        "plan": plan,
        "summary": summary,
        "task": trials[0].settings.task,
        "from_scratch": [variant.name for variant in plan.variants if variant.from_scratch],
        "accuracy": tables.accuracy_table(summary),
        "random_split": tables.random_split_table(summary),
        "copies": COPIES,
        "costs": tables.costs_table(summary),
        "by_label": tables.label_table(summary),
        "counts": count_table(audit.labels, audit.examples),
        "curves": {title: _curves(outcomes, key) for key, title in _CURVES.items()},
        "features": {
            variant.name: {
                "Training photos": _features([each.training_features for each in own]),
                "Held-out photos": _features([each.held_out_features for each in own]),
            }
            for variant, own in zip(plan.variants, outcomes, strict=True)
            if variant.show_features
        },
        "colour": label_colour,
    }
    with replacing(path) as temporary:
        write_page(temporary, __package__, "report.html.jinja", **page)


def _curves(outcomes: Sequence[Sequence[Outcome]], key: str) -> str:
    """Plot each variant's mean over seeds, in a band from the lowest seed to the highest."""
    axes = epoch_axes(is_share="accuracy" in key)
    for index, own in enumerate(outcomes):
        values = np.array([[getattr(epoch, key) for epoch in each.history] for each in own], float)
        epochs, colour = 1 + np.arange(values.shape[1]), label_colour(index)
        axes.plot(epochs, values.mean(0), marker=".", color=colour)
        axes.fill_between(epochs, values.min(0), values.max(0), color=colour, alpha=0.12, lw=0)
    return plot_uri(axes)


def _features(by_seed: Sequence[Features]) -> dict[str, object]:
    """Return the first seed's plot, with every seed's spread."""
    points = np.array(by_seed[0].points)
    return {
        "picture": feature_scatter(points[:, :2], points[:, 2].astype(np.int64)),
        "variance": [each.spread.within_class_variance for each in by_seed],
        "distance": [each.spread.centre_distance for each in by_seed],
    }
