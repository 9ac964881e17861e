"""`cutlens audit`"""

from argparse import Namespace

from cutlens.cli.output import console, say_json
from cutlens_training.dataset.audit import audit_photos
from cutlens_training.dataset.layout import read_layout, task_for
from cutlens_training.dataset.split import split_samples
from cutlens_training.dataset.summary import print_audit


def run(arguments: Namespace) -> int:
    audit = audit_photos(read_layout(arguments.photos, task_for(arguments.photos, arguments.task)))
    if arguments.json:
        say_json(audit.model_dump())
    else:
        print_audit(audit, console)
    # Refuses here what `train` would refuse.
    split_samples(audit.samples, audit.labels, seed=0)
    return 1 if audit.has_faults else 0
