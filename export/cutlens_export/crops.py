"""Writing out the kernels of trays, for people to sort by label."""

import csv
import io
import re
from pathlib import Path

from cutlens_export.recogniser import Recogniser
from cutlens_export.tray import kernel_photos
from cutlens_training.dataset.groups_csv import GROUPS_FILE
from cutlens_training.errors import InputError
from cutlens_training.files import replacing, write_text
from cutlens_training.photos.decode import decode_photo
from cutlens_training.trays.finding import TRAY_MIN_SIDE, find_kernels
from cutlens_training.trays.grid import Grid


class CropFolder:
    """Its groups.csv keeps a tray's kernels together, wherever they are moved inside it."""

    def __init__(self, path: Path, like: Recogniser | None) -> None:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise InputError(
                f"{path}: already exists, and is never overwritten; choose another --out"
            )
        self._path, self._like, self._trays = path, like, 0
        self._groups = io.StringIO("\ufeffphoto,group\r\n")
        self._groups.seek(0, io.SEEK_END)

    def add(self, photo: Path, grid: Grid | None) -> tuple[int, int]:
        """How many kernels were written, and how many left out because the edge cuts them."""
        tray = find_kernels(decode_photo(photo, TRAY_MIN_SIDE), photo, grid)
        pairs = zip(tray.kernels, kernel_photos(tray, self._like), strict=True)
        whole = [crop for kernel, crop in pairs if not kernel.at_edge]
        self._trays += 1
        # The number keeps two trays of one name apart, and the name from reading as a formula.
        stem = re.sub(r"[^\w-]", "_", photo.stem)[:60]
        group = f"tray{self._trays}-{stem}"
        for number, crop in enumerate(whole, 1):
            name = f"{group}-{number:04}.png"
            with replacing(self._path / name) as temporary:
                crop.to_srgb().save(temporary)
            csv.writer(self._groups).writerow([name, group])
        write_text(self._path / GROUPS_FILE, self._groups.getvalue())
        return len(whole), len(tray.kernels) - len(whole)
