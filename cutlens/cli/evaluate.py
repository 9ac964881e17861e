"""`cutlens evaluate`"""

from argparse import Namespace

from cutlens.cli.output import accuracy_text, mark_practice, say, say_json, say_table
from cutlens_export.deployment import Deployment
from cutlens_export.evaluate import Evaluation, evaluate_folder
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
    evaluation = evaluate_folder(recogniser, arguments.photos)
    for name, cause in evaluation.unreadable.items():
        note(f"cutlens: {arguments.photos / name}: {cause}; not counted")
    if arguments.json:
        say_json(evaluation.model_dump())
    else:
        _show(evaluation)
    return 2 if evaluation.unreadable else 0


def _show(evaluation: Evaluation) -> None:
    say(f"Accuracy: {accuracy_text(evaluation)}")
    say(
        f"Answered: {percent(evaluation.answered)}; "
        f"right among those: {percent(evaluation.answered_accuracy)}"
    )
    rows = [
        [
            row.label,
            str(row.photos),
            *map(percent, (row.precision, row.recall, row.specificity, row.f1)),
        ]
        for row in evaluation.by_label
    ]
    say_table([["Label", "Photos", "Precision", "Recall", "Specificity", "F1"], *rows])
