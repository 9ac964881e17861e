"""`cutlens serve`"""

from argparse import Namespace

import cutlens
from cutlens.cli.output import mark_practice, say
from cutlens_export.recogniser import load_each_task
from cutlens_training.extras import needing_extra
from cutlens_training.progress import note


def run(arguments: Namespace) -> int:
    with needing_extra("serve"):
        from cutlens.serve import app, listening

    models = [cutlens.Model(recogniser) for recogniser in load_each_task(arguments.bundles)]
    mark_practice(any(model.contract.practice for model in models))
    with listening.open_port(arguments.host, arguments.port) as port:
        is_local = listening.is_loopback(port)
        if not is_local:
            note("Anyone who can reach this address can use the page: it has no password.")
        page = app.create_app(models, max_megabytes=arguments.max_upload_mb, is_local=is_local)
        say(f"Open {listening.address_of(port)} in a browser. Ctrl-C stops it.")
        listening.serve(page, port)
    return 0
