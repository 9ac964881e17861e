"""Filling in the report's template."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from cutlens_training.dataset.summary import count_table, findings
from cutlens_training.files import write_text
from cutlens_training.inference import Answers
from cutlens_training.photos.store import PixelStore
from cutlens_training.report import pictures
from cutlens_training.runs import Results, Run
from cutlens_training.text import percent

_MISTAKES_SHOWN = 12


def write_report(run: Run, results: Results, validation: Answers, store: PixelStore) -> None:
    environment = Environment(
        loader=PackageLoader(__name__.rpartition(".")[0], "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["percent"] = percent
    page = environment.get_template("report.html.jinja").render(
        settings=run.settings,
        results=results,
        labels=run.audit.labels,
        counts=count_table(run.audit.labels, run.audit.samples),
        group_sources=run.audit.group_sources,
        findings=findings(run.audit),
        curves=pictures.curves(results.history, results.best_epoch),
        feature_plot=pictures.feature_plot(validation),
        label_colour=pictures.label_colour,
        mistakes=_worst_mistakes(validation, store),
    )
    write_text(run.report_file, page)


def _worst_mistakes(answers: Answers, store: PixelStore) -> list[dict[str, object]]:
    called, confidence = answers.probabilities.argmax(1), answers.probabilities.max(1)
    wrong = (called != answers.truth).nonzero()[0]
    return [
        {
            "sample": answers.samples[index],
            "called": called[index],
            "confidence": confidence[index],
            "picture": pictures.photo_uri(store.read([answers.samples[index].slot])[0]),
        }
        for index in sorted(wrong, key=lambda index: -confidence[index])[:_MISTAKES_SHOWN]
    ]
