"""svmea inspect"""

lazy import pandas as pd

from svmea_core.cli import groups, options
from svmea_core.cli.output import hints, print_json, print_table, warn
lazy from svmea_core.data.dataset import describe
lazy from svmea_core.data.read.dialect import describe_dialect
lazy from svmea_core.study.study import Study
lazy from svmea_core.views.data.flow import flow_table


@options.takes(study=groups.table)
def inspect(study: "Study", json: options.Json = False) -> None:
    """Show how a table is read.

    It lists the diagnosis, each column's role and missing values, and every change made.
    """
    data, found = study.data, describe(study.data)
    found["notices"] = [*found["notices"], *study.tariff.notices]
    if json:
        print_json(found)
        return
    classes = ", ".join(f"{label} ({count:,})" for label, count in found["classes"].items())
    print(describe_dialect(data.export))
    print(f"{data.size}. Diagnosis “{found['target']}”: {classes}.")
    print(f"The disease is taken to be “{found['positive']}”.\n")
    if len(data.flow) > 1:
        print_table(flow_table(data))
        print()
    print_table(
        pd.DataFrame(found["columns"])[["name", "role", "missing"]].rename(columns=str.title)
    )
    notices = [notice for notice in found["notices"] if notice not in data.warnings]
    print("", *notices, *hints(study), sep="\n")
    warn(study)
