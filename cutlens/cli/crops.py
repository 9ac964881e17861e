"""`cutlens crops`"""

from argparse import Namespace

from cutlens.cli.output import say
from cutlens_export.bundle import read_bundle
from cutlens_export.crops import CropFolder
from cutlens_training.errors import InputError
from cutlens_training.photos.listing import photos_named, require_photo
from cutlens_training.progress import note
from cutlens_training.trays.grid import parse_grid


def run(arguments: Namespace) -> int:
    grid = parse_grid(arguments.grid, arguments.grid_box)
    folder = CropFolder(
        arguments.out,
        read_bundle(arguments.like).manifest if arguments.like else None,
        arguments.frame,
    )
    status = 0
    for photo in photos_named(arguments.photos):
        try:
            require_photo(photo)
            written, at_edge = folder.add(photo, grid)
        except InputError as error:
            note(f"cutlens: {error}")
            status = 2
        else:
            say(f"{photo}: {written} kernels written; {at_edge} at the edge left out")
    note(f"Next: in {arguments.out}, move each kernel into a folder named after its label")
    return status
