"""The prototypes alone, as a small JSON file for sharing. It holds no patient's row."""

import json
import math
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from svmea_core.data.cohort import Cohort
from svmea_core.data.shape.replay import shareable
from svmea_core.data.shape.steps import Steps
from svmea_core.data.table import ReadOptions, Table
from svmea_core.errors import InputError
from svmea_core.evaluation.intervals import Estimate
from svmea_core.explain.flags import Ranges, training_ranges
from svmea_core.explain.notes import flag_texts
from svmea_core.prototypes.model import PrototypeModel, Scale
from svmea_core.study.scorer import Scorer, diagnoses, flagged_values
from svmea_core.study.start import Source
from svmea_core.study.steps.prototypes import PROTOTYPES
from svmea_core.study.storage.codec import VERSION, Builder, plain
from svmea_core.study.study import Study

FORMAT = "svmea prototypes"


@dataclass(frozen=True, eq=False)
class SharedPrototypes:
    classes: tuple[str, ...]
    fidelity: Estimate  # held out
    accuracy: Estimate  # held out
    missing_codes: dict[str, tuple[float, ...]]
    model: PrototypeModel
    spans: dict[str, tuple[float, float]] = field(default_factory=dict)  # round, and so nobody's
    answers: tuple[tuple[str, str], ...] = ()  # how the study read its doubtful cells
    steps: Steps = field(default_factory=Steps)  # from an export to one row a patient

    @property
    def names(self) -> tuple[str, ...]:
        return self.model.names

    def predict(self, patients: Source, options: ReadOptions | None = None) -> pd.DataFrame:
        """One row per patient, in order: their own columns, the diagnosis and any flags."""
        return self.scorer().predict(patients, options)

    def scorer(self) -> Scorer:
        attributes = self.model.attributes
        low, high = np.array([self.spans.get(name, (np.nan, np.nan)) for name in self.names]).T
        every = {i: np.arange(len(a.categories)) for i, a in enumerate(attributes) if a.categorical}
        ranges = Ranges(attributes, low, low, self.model.scale.fill, high, high, every)

        def score(table: Table) -> pd.DataFrame:
            values, flags = flagged_values(table, ranges, self)
            empty, labels = np.isnan(values).all(axis=1), self.model.predict(values)
            doubts = flag_texts(attributes, flags, empty, np.zeros_like(empty)).to_pandas()
            called = diagnoses(labels, self.classes, empty)
            return pd.DataFrame({"prototype_prediction": called, "flags": doubts})

        learnt = ReadOptions(answers=self.answers)
        return Scorer(score, ranges, self.classes, self.names, self, learnt, steps=self.steps)


def prototypes_json(study: Study) -> str:
    """The prototypes file of the picked panel.

    Parameters
    ----------
    study : Study
        `PROTOTYPES` is run if it has no result.

    Returns
    -------
    str
    """
    extracted = study.run(PROTOTYPES)[PROTOTYPES]
    model, codes = extracted.model, study.data.choices.missing_codes
    shared = SharedPrototypes(
        study.cohort.classes,
        extracted.fidelity,
        extracted.accuracy,
        {name: codes[name] for name in model.names if name in codes},
        _without_extremes(model),
        _round_spans(study.cohort.select(model.names)),
        tuple(pair for pair in study.data.table.options.answers if pair[0] in model.names),
        shareable(study.data.steps),
    )
    content = {"format": FORMAT, "version": VERSION, **plain(shared)}
    return json.dumps(content, ensure_ascii=False, indent=1, default=plain)


def _round_spans(cohort: Cohort) -> dict[str, tuple[float, float]]:
    """Each number's range, widened to round figures: ages 29 to 77 give 20 to 80."""
    ranges, spans = training_ranges(cohort), {}
    for attribute, low, high in zip(cohort.attributes, ranges.lowest, ranges.highest, strict=True):
        if not attribute.categorical and high > low:
            digits = -math.floor(math.log10(high - low))
            step = 10.0**-digits
            ends = math.floor(low / step), math.ceil(high / step)
            spans[attribute.name] = (round(ends[0] * step, digits), round(ends[1] * step, digits))
    return spans


def _without_extremes(model: PrototypeModel) -> PrototypeModel:
    """The scale cut off at the outermost prototypes, since its ends are single patients' values.

    Beyond them, a value is further from every unpruned prototype by the same amount, so no
    diagnosis changes.
    """
    encoder, values, places = model.scale.encoder, model.values[..., None], model.places[..., None]
    knots = encoder.knots.clip(values.min(axis=0), values.max(axis=0))
    levels = encoder.levels.clip(places.min(axis=0), places.max(axis=0))
    return replace(
        model, scale=Scale(model.attributes, replace(encoder, knots=knots, levels=levels))
    )


def open_prototypes(path: str | Path) -> SharedPrototypes:
    """Read a prototypes file of this or an earlier release.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    SharedPrototypes
        Its `predict` diagnoses new patients.
    """
    raw = Path(path).read_bytes()
    try:
        content = json.loads(raw)
        if content["format"] == FORMAT and content["version"] <= VERSION:
            return Builder(content["version"]).build(content, SharedPrototypes)
    except Exception as error:  # a damaged file can fail in either library
        raise InputError(f"{Path(path).name} is no prototypes file, or it is damaged.") from error
    raise InputError(f"{Path(path).name} is no prototypes file of this release of svmea.")
