"""The bundled examples. datasets/README.md has their sources and the changes made to them."""

from dataclasses import dataclass, field, replace

from svmea_core.data.dataset import Dataset
from svmea_core.data.names import listed
from svmea_core.data.read.reading import read_table
from svmea_core.data.roles import guess_choices
from svmea_core.data.tariff.file import read_tariff
from svmea_core.data.tariff.prices import Tariff
from svmea_core.errors import InputError
from svmea_core.resources import locate

_TURNEY = "Prices: P. Turney (1995), in Canadian dollars."


@dataclass(frozen=True)
class Example:
    title: str
    summary: str
    credit: str
    target: str
    positive: str
    priced: bool = True
    missing_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    today_rule: str | None = None


EXAMPLES = {
    "hypothyroid": Example(
        "Hypothyroidism",
        "3,163 patients, 5% of them ill, with a history and hormone assays. Is TSH enough?",
        f"Garvan Institute, Sydney, and J. R. Quinlan (1987). {_TURNEY} "
        "Today's rule after NICE NG145.",
        target="Diagnosis",
        positive="Hypothyroid",
        today_rule='"TSH (mU/L)" >= 10',
    ),
    "heart": Example(
        "Heart disease",
        "270 patients and 13 tests, from a question to a thallium scan. Is an artery narrowed?",
        f"Statlog (Heart), from R. Detrano's Cleveland data. {_TURNEY}",
        target="Diagnosis",
        positive="Heart disease",
    ),
    "pima": Example(
        "Pima diabetes",
        "768 women and 8 measurements, two of them blood tests. Who develops diabetes?",
        "National Institute of Diabetes and Digestive and Kidney Diseases; Smith and others "
        f"(1988). {_TURNEY}",
        target="Diagnosis",
        positive="Diabetes",
        # The file has blanks here, but new patients from the same source have zeros.
        missing_codes=dict.fromkeys(
            (
                "Glucose (mg/dL)",
                "Diastolic pressure (mm Hg)",
                "Triceps skinfold (mm)",
                "Insulin (µU/mL)",
                "BMI (kg/m²)",
            ),
            (0.0,),
        ),
    ),
    "breast_cancer": Example(
        "Breast cancer",
        "699 needle aspirates with 9 attributes graded from 1 to 10. Benign or malignant?",
        "W. H. Wolberg, University of Wisconsin Hospitals; Wolberg and Mangasarian (1990).",
        target="Diagnosis",
        positive="Malignant",
        priced=False,
    ),
    "hepatitis": Example(
        "Hepatitis",
        "155 patients and 19 signs and blood tests, with many gaps. Who survives?",
        f"G. Gong, through B. Cestnik (1988). {_TURNEY}",
        target="Outcome",
        positive="Died",
    ),
    "iris": Example(
        "Iris flowers",
        "150 flowers and 4 measurements: the classic example with three classes.",
        "R. A. Fisher (1936).",
        target="Species",
        positive="Virginica",
        priced=False,
    ),
}


def load_example(key: str) -> tuple[Dataset, Tariff]:
    if key not in EXAMPLES:
        raise InputError(f"There is no example “{key}”. Choose from {listed(EXAMPLES)}.")
    example, folder = EXAMPLES[key], locate("datasets")
    table = read_table((folder / f"{key}.csv").read_bytes(), example.title)
    choices = guess_choices(table, target=example.target, positive=example.positive)
    dataset = Dataset(table, replace(choices, missing_codes=example.missing_codes))
    if not example.priced:
        return dataset, Tariff()
    costs = folder / f"{key}.costs.csv"
    return dataset, read_tariff(costs.read_bytes(), costs.name, choices.predictors)
