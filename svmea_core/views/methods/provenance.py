"""What would it take to get these results again?"""

import platform
from importlib.metadata import version

import pandas as pd

from svmea_core.study.steps.plans import STEPS
from svmea_core.study.study import Study
from svmea_core.views.blocks import Table, View

LIBRARIES = ("svmea", "numpy", "pandas", "scipy", "scikit-learn", "numba")


def provenance_view(study: Study) -> View:
    versions = [f"{name} {version(name)}" for name in LIBRARIES]
    made = filter(None, map(study.result, STEPS))
    releases = {each for r in made for each in (r.origin.release, r.origin.oldest)}
    rows = [
        ("Seed", str(study.settings.seed)),
        ("Effort", study.settings.effort),
        ("SHA-256 of the analysed data", study.data.fingerprint),
        ("Results made with", f"svmea {', '.join(sorted(releases))}"),
        ("Report made with", ", ".join([*versions, f"Python {platform.python_version()}"])),
    ]
    yield Table(pd.DataFrame(rows, columns=["Item", "Value"]), "provenance")
