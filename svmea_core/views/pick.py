"""The picked panel's name, for a sidebar that must not wait for the solver to be imported."""

from svmea_core.study.study import Study
lazy from svmea_core.study.panels import explained


def pick_name(study: Study) -> str | None:
    if not study.results:
        return None

    panel = explained(study)
    if panel is None:
        return None
    tests = study.tariff.size(panel.names)
    price = f", {study.tariff.show(panel.cost)}" if study.tariff.is_money else ""
    return f"{panel.name} ({tests}{price})"
