"""Which rows, columns and values were left out?"""

from svmea_core.data.names import counted
from svmea_core.study.study import Study
from svmea_core.views.blocks import View
from svmea_core.views.data.flow import flow_view
from svmea_core.views.data.reading import reading_view


def exclusions_view(study: Study) -> View:
    data = study.data
    if len(data.flow) > 1:
        yield from flow_view(data)
    said = list(data.findings)
    if unpriced := len(study.cohort.names) - len(study.tariff.offered(study.cohort.names)):
        said.append(f"The tariff does not offer {counted(unpriced, 'attribute')}.")
    if data.choices.missing_codes:
        columns = counted(len(data.choices.missing_codes), "column")
        said.append(f"Codes such as 0 or 999 were treated as missing in {columns}.")
    if said or not data.table.notices:
        yield said or "No row and no column was left out."
    yield from reading_view(data.table)
