"""`cutlens evaluate`"""

from argparse import Namespace

from cutlens.cli.output import accuracy_text, mark_practice, say, say_json, say_table
from cutlens_export.deployment import Deployment
from cutlens_export.evaluate import FolderEvaluation, evaluate_folder
from cutlens_export.recogniser import load_bundle
from cutlens_training.progress import note
from cutlens_training.runs import Run
from cutlens_training.text import percent


def run(arguments: Namespace) -> int:
    if arguments.model.is_dir():
        recogniser = Deployment(Run(arguments.model)).float_recogniser()
    else:
        recogniser = load_bundle(arguments.model)
    mark_practice(recogniser.contract.practice)
    evaluation = evaluate_folder(recogniser, arguments.photos, stress=arguments.stress)
    for name, cause in evaluation.unreadable.items():
        note(f"cutlens: {arguments.photos / name}: {cause}; not counted")
    if arguments.json:
        say_json(evaluation.model_dump())
    else:
        _show(evaluation)
    return 2 if evaluation.unreadable else 0


def _show(evaluation: FolderEvaluation) -> None:
    say(f"Accuracy: {accuracy_text(evaluation)}")
    say(
        f"Answered: {percent(evaluation.answered)}; "
        f"right among those: {percent(evaluation.answered_accuracy)}"
    )
    say(f"Verdicts: {', '.join(f'{count} {name}' for name, count in evaluation.outcomes.items())}")
    say(f"Calibration error: {percent(evaluation.calibration.error)}\n")
    rows = [
        [
            row.label,
            str(row.photos),
            *map(percent, (row.precision, row.recall, row.specificity, row.f1)),
        ]
        for row in evaluation.by_label
    ]
    say_table([["Label", "Photos", "Precision", "Recall", "Specificity", "F1"], *rows])
    say("")
    rows = [
        [percent(row.answered), percent(row.accuracy)] for row in evaluation.calibration.coverage
    ]
    say_table([["Most confident share", "Right among those"], *rows])
    if evaluation.stress:
        say("")
        rows = [
            [name, *map(percent, (under.accuracy, under.answered, under.answered_accuracy))]
            for name, under in {"none": evaluation, **evaluation.stress}.items()
        ]
        say_table([["Change", "Accuracy", "Answered", "Right among those"], *rows])
