import json
from dataclasses import dataclass, fields, is_dataclass
from typing import get_args, get_type_hints

import pytest

from svmea_core.data.cohort import Cohort
from svmea_core.study.inputs import INPUTS
from svmea_core.study.predictors import PanelPredictor, ProtocolPredictor
from svmea_core.study.results import Origin
from svmea_core.study.steps.plans import STEPS
from svmea_core.study.storage.codec import Builder, plain
from svmea_core.study.storage.prototypes_file import SharedPrototypes
from svmea_core.study.storage.schema import FROM_1, RECORDS, layout
from svmea_core.study.study import Study


def stored_classes():
    waiting = [Study, Cohort, Origin, SharedPrototypes, PanelPredictor, ProtocolPredictor]
    waiting += [step.result_type for step in STEPS] + [each.kind for each in INPUTS.values()]
    found = []
    while waiting:
        kind = waiting.pop()
        waiting += get_args(kind)
        if is_dataclass(kind) and kind not in found:
            found.append(kind)
            left_out = layout(kind).left_out if kind.__name__ in RECORDS else ()
            hints = get_type_hints(kind)
            waiting += [hints[field.name] for field in fields(kind) if field.name not in left_out]
    return found


def test_the_schema_names_each_stored_class_once_and_no_other():
    assert sorted(kind.__name__ for kind in stored_classes()) == sorted(RECORDS)
    assert FROM_1.keys() <= RECORDS.keys()


@pytest.mark.parametrize("kind", stored_classes(), ids=lambda kind: kind.__name__)
def test_the_schema_mentions_every_field(kind):
    keys = layout(kind)
    assert {*keys.fields.values(), *keys.left_out} == {field.name for field in fields(kind)}


@dataclass(frozen=True)
class Pivot:
    renamed: str
    scratch: int = 0


@dataclass(frozen=True)
class Join:
    on: tuple[str, ...] = ()


def test_a_file_holds_the_schemas_keys_and_tags_not_the_codes_names(monkeypatch):
    monkeypatch.setitem(RECORDS, "Pivot", "kind:pivot column=renamed -scratch")
    monkeypatch.setitem(RECORDS, "Join", "kind:join on")
    stored = json.loads(json.dumps((Pivot("Test", 7), Join(("id",)), None), default=plain))
    assert stored == [{"kind": "pivot", "column": "Test"}, {"kind": "join", "on": ["id"]}, None]
    built = Builder(2).build(stored, tuple[Pivot | Join | None, ...])
    assert built == (Pivot("Test"), Join(("id",)), None)
