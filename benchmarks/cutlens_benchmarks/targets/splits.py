"""Thresholds from a validation split that the teacher chooses, against those from a random one.

A head on a frozen ResNet18 stands in for the fine-tuned network, so that many splits can be tried.
"""

import dataclasses
from argparse import Namespace
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from cutlens_benchmarks.development import calibrated, rates_of, rates_text, trials
from cutlens_benchmarks.targets.checks import frozen_backbone
from cutlens_benchmarks.targets.row import Line
from cutlens_training.dataset.split import choose_validation
from cutlens_training.evaluation.inference import predict
from cutlens_training.evaluation.thresholds import Policy
from cutlens_training.fitting.feature_extractor import FeatureExtractor, load_teacher
from cutlens_training.fitting.linear_probe import fit_head
from cutlens_training.fitting.teacher_verdicts import cross_validate_teacher

HEADINGS = ("Validation split", "Trials", "Rates", "Trials with over 5% accused")


def measure(arguments: Namespace) -> list[Line]:
    teacher, backbone = load_teacher(None), frozen_backbone("timm/resnet18.tv_in1k")
    student = FeatureExtractor(backbone)
    rates: dict[str, list[NDArray[np.float64]]] = defaultdict(list)
    for trial in trials(arguments.photos, teacher):
        if trial.family == "other settings":
            continue
        seen, labels = teacher.embed(trial.store, trial.train), trial.labels
        rows, test = (student.embed(trial.store, each) for each in (trial.train, trial.test))
        refitted = predict(fit_head(backbone, len(labels), rows, rows.select([])), test)
        verdicts = cross_validate_teacher(teacher, seen, seen, labels, 0)
        for seed in arguments.seeds:
            for name, scores in {"the teacher's": verdicts.difficulty, "random": None}.items():
                split = choose_validation(trial.train, labels, seed, scores)
                is_val = np.array([example.part == "val" for example in split])
                model = fit_head(backbone, len(labels), rows.select(~is_val), rows.select([]))
                held_out = predict(model, rows.select(is_val))
                held = verdicts.policy_for(held_out.examples)
                policies = {
                    "": held,
                    ", no ceilings from the teacher": Policy(),
                    ", observed mistakes only": dataclasses.replace(held, predicted=0),
                }
                for variant, policy in policies.items():
                    rule, temperature = calibrated(held_out, held_out, labels, policy)
                    rates[name + variant].append(
                        rates_of(rule, refitted.with_temperature(temperature))
                    )
    return [
        Line((name, str(len(own)), rates_text(own), str(sum(each[1] > 0.05 for each in own))))
        for name, own in rates.items()
    ]
