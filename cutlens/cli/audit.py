"""`cutlens audit`"""

from typing import Annotated

from typer import Option

from cutlens.cli import TASK_HELP, Folder, Json, new_app
from cutlens.cli.output import console, say_json

app = new_app()


@app.command()
def audit(
    photos: Folder,
    task: Annotated[str, Option(metavar="NAME", help=TASK_HELP, show_default=False)] = "photos",
    json: Json = False,
) -> int:
    """Check a folder of photos before training."""
    from cutlens_training.dataset.audit import audit_photos
    from cutlens_training.dataset.layout import read_layout, task_for
    from cutlens_training.dataset.split import split_examples
    from cutlens_training.dataset.summary import print_audit

    found = audit_photos(read_layout(photos, task_for(photos, task)))
    if json:
        say_json(found.model_dump())
    else:
        print_audit(found, console)
    # Refuses here what `train` would refuse.
    split_examples(found.examples, found.labels, seed=0)
    return 1 if found.has_faults else 0
