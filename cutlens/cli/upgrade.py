"""`cutlens upgrade`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from cutlens.cli import Bundle, new_app
from cutlens.cli.output import say

app = new_app()


@app.command()
def upgrade(
    bundle: Bundle,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: the same name.")] = None,
) -> None:
    """Renew an old bundle for today's runtime and app."""
    from cutlens_core.bundle.engine import RUNTIME_VERSION
    from cutlens_export.upgrade import upgrade_bundle

    upgrade_bundle(bundle, out or bundle)
    say(f"Bundle: {out or bundle}, for ExecuTorch {RUNTIME_VERSION}")
