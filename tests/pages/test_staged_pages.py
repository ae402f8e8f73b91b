from dataclasses import replace

import pytest

from svmea_core.study.predicting import predict_staged
from svmea_core.study.steps.protocols import STAGED, picked_protocol, with_protocol


def on_stages(app):
    app.session_state["view"] = "Testing in stages"
    app.run()
    assert not app.exception
    return app


def test_designing_picking_and_charging_visits(open_page, heart_study):
    results = tuple(result for result in heart_study.results if result.step != STAGED.name)
    app = on_stages(open_page("panels", replace(heart_study, results=results)))
    app.session_state["view"] = "Testing in stages"
    on_stages(app.press("Design staged protocols"))
    assert "Staging " in app.words
    app.field("protocol").select_index(0)
    assert "Protocol 1 is a fixed panel" in on_stages(app).words
    next(toggle for toggle in app.toggle if "new visit" in toggle.label).set_value(True)
    on_stages(on_stages(app).finish_job())
    assert app.study.settings.staging.new_visits
    assert picked_protocol(app.study).recommended
    app.session_state["protocols"] = True
    assert "paid again" in on_stages(app).words


@pytest.mark.parametrize("stage", [1, 3])
def test_the_form_asks_only_for_the_stages_that_a_patient_needs(open_page, heart_study, stage):
    offer = [each for each in heart_study[STAGED].offers if len(each.protocol.stages) == 3][-1]
    study, cohort = with_protocol(heart_study, offer), heart_study.cohort
    scored = predict_staged(study, study.data.table)
    row = scored.index[scored["stage"] == stage][0]
    app = open_page("patient", study)
    app.segmented_control[0].set_value("A new patient, in stages").run()
    for index in range(stage):
        assert "Still needed" in app.words
        if index:
            assert f"for {study.tariff.show(offer.protocol.stages[index].price)}." in app.words
        for attribute in offer.protocol.added(index):
            value = cohort.values[row, cohort.names.index(attribute.name)]
            fields = app.selectbox if attribute.categorical else app.number_input
            field = next(each for each in fields if each.key.endswith(f" {attribute.name}"))
            field.set_value(attribute.show(value) if attribute.categorical else value)
        app.run()
    assert f"The protocol says: {scored['prediction'][row]}" in app.words
    assert f"Stage {stage + 1}" not in app.words
    assert "Check the values" not in app.words
    app.number_input[0].set_value(99999.0).run()
    assert "Check the values" in app.words
    assert "Still needed" in app.press("Next patient").words
