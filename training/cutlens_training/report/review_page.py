"""The page of `review`."""

from functools import lru_cache
from pathlib import Path

from cutlens_core.files import saving
from cutlens_core.pages import write_page
from cutlens_core.photos.decode import decode_photo
from cutlens_core.photos.encode import thumbnail_uri
from cutlens_core.tasks import Task
from cutlens_training.evaluation.review import Review

_MOST_PICTURED, _SIDE = 200, 220


def write_review(review: Review, task: Task, path: Path) -> None:
    @lru_cache(maxsize=_MOST_PICTURED)
    def picture(name: str) -> str:
        return thumbnail_uri(decode_photo(review.paths[name]), _SIDE)

    values = {"review": review, "task": task, "picture": picture, "most_pictured": _MOST_PICTURED}
    with saving(path) as temporary:
        write_page(temporary, __package__, "review.html.jinja", **values)
