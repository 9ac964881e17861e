"""`cutlens train`"""

from argparse import Namespace

from cutlens.cli.output import accuracy_text, say, suggest
from cutlens_training.runs import Run
from cutlens_training.train import Options, resume_run, start_run


def run(arguments: Namespace) -> int:
    options = Options(
        model=arguments.model,
        epochs=arguments.epochs,
        seed=arguments.seed,
        fit=arguments.fit,
        weights=arguments.weights,
        from_scratch=arguments.from_scratch,
        teacher_weights=arguments.teacher_weights,
        no_teacher=arguments.no_teacher,
    )
    train = resume_run if arguments.resume else start_run
    trained = train(arguments.photos, arguments.task, options, arguments.out)
    show_run(trained)
    where = ("--run", trained.path) if arguments.out else ()
    suggest("export", "mobile", "--task", trained.settings.task.name, *where)
    return 0


def show_run(trained: Run) -> None:
    say(f"Run: {trained.path} (epoch {trained.results.best_epoch} kept)")
    for part, scores in trained.results.scores.items():
        say(f"Accuracy on {part}: {accuracy_text(scores)}")
    say(f"Report: {trained.report_file}")
