"""The dashboard with room for five visitors, and a count of the tables and uploads in memory,
printed for each line of standard input. The search fails on a column named "fails", and on one
named "endless" it replays its progress until it is cancelled, so that no test depends on how fast
the machine is."""

import gc
import sys
import threading
import time
from itertools import cycle

from streamlit.runtime import Runtime
from streamlit.runtime.uploaded_file_manager import UploadedFile

from svmea_core.cli.main import main
from svmea_core.data.table import Table
from svmea_core.study.steps import front
from svmea_core.ui.server import guards

WARM_UP = "data frame"  # the name of the table that the warm-up makes for itself
validate_front = front.validate_front


def rigged_front(cohort, *rest):
    if "fails" in cohort.names:
        raise ZeroDivisionError
    if "endless" in cohort.names:
        for progress in cycle(validate_front(cohort, *rest)):
            yield progress
            time.sleep(0.05)  # leaves the cores to the browsers
    return (yield from validate_front(cohort, *rest))


def count_tables():
    for _ in sys.stdin:
        gc.collect()
        alive = gc.get_objects()
        tables = sum(type(each) is Table and each.name != WARM_UP for each in alive)
        uploads = sum(type(each) is UploadedFile for each in alive)
        uploads += sum(map(len, Runtime.instance().uploaded_file_mgr.file_storage.values()))
        del alive
        print("tables", tables, uploads, flush=True)


if __name__ == "__main__":
    front.validate_front = rigged_front
    guards.VISITORS.__init__(limit=5)
    threading.Thread(target=count_tables, daemon=True).start()
    main()
