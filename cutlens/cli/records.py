"""`cutlens records`"""

from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from cutlens.cli import Json, Packs, new_app
from cutlens.cli.output import say, say_json
from cutlens_core.errors import InputError, some_of
from cutlens_core.files import saving
from cutlens_core.progress import note

app = new_app()


@app.command()
def records(
    packs: Packs,
    bundle: Annotated[
        list[Path] | None,
        Option("--bundle", metavar="BUNDLE", help="Run this model's inputs again. May repeat."),
    ] = None,
    out: Annotated[Path, Option(metavar="DIR")] = Path("records"),
    sheet: Annotated[
        list[str] | None, Option(metavar="ID", help="Also write this record's own sheet.")
    ] = None,
    json: Json = False,
) -> int:
    """Merge phones' records into a spreadsheet and a page."""
    from cutlens.records.merging import merge_packs
    from cutlens.records.pack import packs_named
    from cutlens.records.page import write_overview, write_sheet
    from cutlens.records.tallies import tallies_of
    from cutlens.records.workbook import write_workbook

    history = merge_packs(found := packs_named(packs))
    by_id, tallies = {each.record.id: each for each in history.records}, tallies_of(history)
    if unknown := [wanted for wanted in sheet or () if wanted not in by_id]:
        raise InputError(f"--sheet: no pack holds a record {some_of(unknown)}")
    reruns: dict[str, str] = {}
    if bundle:
        from cutlens.records.confirming import confirm

        reruns |= confirm(history.records, bundle)
    files = {"spreadsheet": out / "records.xlsx", "page": out / "records.html"}
    sheets = {wanted: out / f"{wanted}.html" for wanted in sheet or ()}
    with ExitStack() as stack:
        for write, path in zip((write_workbook, write_overview), files.values(), strict=True):
            write(stack.enter_context(saving(path)), history.records, tallies, reruns)
        for wanted, path in sheets.items():
            write_sheet(stack.enter_context(saving(path)), by_id[wanted], reruns)
    differing, total = [name for name, rerun in reruns.items() if rerun == "differs"], tallies.total
    if json:
        fields = total.model_dump() | {"packs": len(found), "repeats": history.repeats}
        fields |= {"reruns": Counter(reruns.values()), "differing": differing}
        say_json(fields | {kind: str(path) for kind, path in files.items()})
    else:
        say(f"Records: {total.records}, from {len(found)} packs; {history.repeats} repeats dropped")
        say(f"Mismatches: {total.mismatches}, of which {total.mismatches_overruled} overruled")
        say(f"Confirmed or corrected: {total.corrected}; answers overruled: {total.overruled}")
        if reruns:
            counts = (
                f"{n} {kind.replace('_', ' ')}" for kind, n in Counter(reruns.values()).items()
            )
            say(f"Run again: {', '.join(counts)}")
        say("\n".join(f"Saved: {path}" for path in (*files.values(), *sheets.values())))
    if differing:
        note(f"Their model gives another verdict for the records {some_of(differing)}")
    return 1 if differing else 0
