"""The prototypes alone, as a small JSON file for sharing. It holds no patient's row."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from svmea_core.data.new_patients import patient_values
from svmea_core.data.table import ReadOptions
from svmea_core.errors import InputError
from svmea_core.evaluation.intervals import Estimate
from svmea_core.prototypes.model import PrototypeModel, Scale
from svmea_core.study.start import Source, load_table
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

    @property
    def names(self) -> tuple[str, ...]:
        return self.model.names

    def predict(self, patients: Source, options: ReadOptions | None = None) -> pd.DataFrame:
        """One row per patient, in order; empty for a patient with none of the values."""
        table = load_table(patients, replace(options or ReadOptions(), keep_empty_rows=True))
        values = patient_values(table, self.model.attributes, self)
        diagnoses = pd.Series(np.array(self.classes, object)[self.model.predict(values)])
        return diagnoses.mask(np.isnan(values).all(axis=1)).to_frame("prototype_prediction")


def prototypes_json(study: Study) -> str:
    extracted = study.run(PROTOTYPES)[PROTOTYPES]
    model, codes = extracted.model, study.data.choices.missing_codes
    shared = SharedPrototypes(
        study.cohort.classes,
        extracted.fidelity,
        extracted.accuracy,
        {name: codes[name] for name in model.names if name in codes},
        _without_extremes(model),
    )
    content = {"format": FORMAT, "version": VERSION, **plain(shared)}
    return json.dumps(content, ensure_ascii=False, indent=1, default=plain)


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
    raw = Path(path).read_bytes()
    try:
        content = json.loads(raw)
        if content["format"] == FORMAT and content["version"] <= VERSION:
            return Builder(content["version"]).build(content, SharedPrototypes)
    except Exception as error:  # a damaged file can fail in either library
        raise InputError(f"{Path(path).name} is no prototypes file, or it is damaged.") from error
    raise InputError(f"{Path(path).name} is no prototypes file of this release of svmea.")
