"""`cutlens serve`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cutlens
from cutlens.cli import new_app
from cutlens.cli.output import mark_practice, say
from cutlens_core.extras import needing_extra
from cutlens_core.progress import note

app = new_app()


@app.command()
def serve(
    bundles: Annotated[list[Path], Argument(metavar="BUNDLE")],
    host: Annotated[str, Option(help="The default is this computer only.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65_535)] = 8000,
    max_upload_mb: Annotated[int, Option(min=1, max=2000, metavar="MB")] = 100,
) -> None:
    """Run the upload page on this computer."""
    from cutlens_core.verdicts.recogniser import load_each_task

    with needing_extra("serve"):
        from cutlens.serve import listening
        from cutlens.serve.app import create_app

    models = [cutlens.Model(recogniser) for recogniser in load_each_task(bundles)]
    mark_practice(any(model.contract.practice for model in models))
    with listening.open_port(host, port) as socket:
        is_local = listening.is_loopback(socket)
        if not is_local:
            note("Anyone who can reach this address can use the page: it has no password.")
        page = create_app(models, max_megabytes=max_upload_mb, is_local=is_local)
        say(f"Open {listening.address_of(socket)} in a browser. Ctrl-C stops it.")
        listening.serve(page, socket)
