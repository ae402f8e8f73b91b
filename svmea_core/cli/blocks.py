"""Render blocks as plain text. A chart is its sentence alone."""

from collections.abc import Iterable
from itertools import chain
from typing import assert_never

from svmea_core.cli.output import print_table
from svmea_core.views.blocks import (
    Block,
    Chart,
    Figures,
    Folded,
    Html,
    Judgement,
    Private,
    Row,
    Table,
    Text,
    Values,
)


def print_blocks(*views: Iterable[Block]) -> None:
    for block in chain(*views):
        match block:
            case str(text) | Text(text) | Chart(sentence=text):
                print(text, end="\n\n")
            case Judgement(_, headline, detail):
                print(headline, detail, end="\n\n")
            case list():
                print(*(f"- {item}" for item in block), sep="\n", end="\n\n")
            case Values(pairs):
                print_blocks([[f"{name}: {value}" for name, value in pairs]])
            case Figures(figures):
                print_blocks([[f"{label}: {figure}" for label, figure, _ in figures]])
            case Table(frame):
                print_table(frame)
                print()
            case Row(cells):
                print_blocks(*cells)
            case Private(inner):
                print_blocks([inner])
            case Folded() | Html():
                pass
            case _:
                assert_never(block)
