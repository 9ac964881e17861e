"""`cutlens train`"""

from argparse import Namespace

import cutlens
from cutlens.cli.output import accuracy_text, say, suggest
from cutlens_training.progress import is_leading_process
from cutlens_training.runs import Run


def run(arguments: Namespace) -> int:
    trained = cutlens.train(
        arguments.photos,
        arguments.task,
        out=arguments.out,
        resume=arguments.resume,
        model=arguments.model,
        settings=dict(arguments.set),
        epochs=arguments.epochs,
        seed=arguments.seed,
        fit=arguments.fit,
        weights=arguments.weights,
        from_scratch=arguments.from_scratch,
        teacher_weights=arguments.teacher_weights,
        no_teacher=arguments.no_teacher,
    )
    if not is_leading_process():
        return 0
    show_run(trained)
    where = ("--run", trained.path) if arguments.out else ()
    suggest("export", "mobile", "--task", trained.settings.task.name, *where)
    return 0


def show_run(trained: Run) -> None:
    say(f"Run: {trained.path} (epoch {trained.results.best_epoch} kept)")
    for part, scores in trained.results.scores.items():
        say(f"Accuracy on {part}: {accuracy_text(scores)}")
    say(f"Report: {trained.report_file}")
