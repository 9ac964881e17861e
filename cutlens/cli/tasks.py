"""`cutlens tasks`"""

from cutlens.cli import new_app
from cutlens.cli.output import say

app = new_app()


@app.command()
def tasks() -> None:
    """List the built-in tasks and their labels."""
    from cutlens_core.tasks import DEFAULT_MODEL, built_in_tasks

    for task in built_in_tasks().values():
        say(f"{task.name}: {task.en} {task.zh} (model {task.model}, fit {task.fit})")
        for label in task.labels:
            say(f"  {', '.join((label.name, label.zh, *label.spellings))}")
    say(f"Any other name is a task of your own, labelled by its folders (model {DEFAULT_MODEL}).")
