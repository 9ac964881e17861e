"""Saving what the model saw, with its heat map laid over it."""

from pathlib import Path

from PIL import Image

from cutlens_export.manifest import HEAT_MAP
from cutlens_export.recogniser import Recogniser
from cutlens_export.verdict import Verdict, decide
from cutlens_training.errors import InputError
from cutlens_training.files import replacing, unused_path
from cutlens_training.heat_map import overlay
from cutlens_training.photos.decode import decode_photo
from cutlens_training.photos.framing import frame

_PICTURE_SIZE = 512


class Explainer:
    def __init__(self, recogniser: Recogniser, folder: Path) -> None:
        shapes = {output.name: output.shape for output in recogniser.contract.outputs}
        if HEAT_MAP not in shapes:
            raise InputError("--explain: this bundle's model gives no heat map")
        self._recogniser, self._folder, self._shape = recogniser, folder, shapes[HEAT_MAP][-2:]

    def predict(self, photo: Path) -> tuple[Verdict, Path]:
        """The verdict, and where its picture went. No file is overwritten."""
        contract = self._recogniser.contract
        outputs = self._recogniser.run(self._recogniser.read(photo))
        large = frame(decode_photo(photo, _PICTURE_SIZE), _PICTURE_SIZE, contract.input.fit)
        path = unused_path(self._folder, f"{photo.stem}-heat", ".jpg")
        with replacing(path) as temporary:
            picture = overlay(large, outputs[HEAT_MAP].reshape(self._shape))
            Image.fromarray(picture).save(temporary, quality=90)
        return decide(contract, outputs), path
