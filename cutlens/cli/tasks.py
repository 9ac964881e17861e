"""`cutlens tasks`"""

from argparse import Namespace

from cutlens.cli.output import say
from cutlens_training.tasks import DEFAULT_MODEL, built_in_tasks


def run(_: Namespace) -> int:
    for task in built_in_tasks().values():
        say(f"{task.name}: {task.en} {task.zh} (model {task.model}, fit {task.fit})")
        for label in task.labels:
            say(f"  {', '.join((label.name, label.zh, *label.spellings))}")
    say(f"Any other name is a task of your own, labelled by its folders (model {DEFAULT_MODEL}).")
    return 0
