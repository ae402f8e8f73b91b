"""What did reading the file change?"""

from svmea_core.data.names import counted
from svmea_core.data.table import Table
from svmea_core.views.blocks import Private, View


def reading_view(table: Table) -> View:
    if table.notices:
        changes = counted(len(table.notices), "change")
        summary = f"Reading the file made {changes}, which the Data page lists."
        yield Private(list(table.notices), instead=summary)
