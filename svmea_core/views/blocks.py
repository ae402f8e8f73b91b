"""What a view is made of. All text is plain, and each renderer escapes it; only `Html` is not."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

    from svmea_core.evaluation.intervals import Estimate


@dataclass(frozen=True)
class Text:
    text: str


class Headline(Text):
    """The answer to the view's question, in one line."""


class Heading(Text):
    """The title of the blocks that follow."""


class Note(Text):
    """Small print: how the figures were made."""


class Notice(Text):
    """A sentence that stands out, and is no cause for doubt."""


class Caution(Text):
    """A reason not to take the figures at face value."""


@dataclass(frozen=True)
class Judgement:
    """A verdict, in the colour of its advice."""

    advice: str
    headline: str
    detail: str


@dataclass(frozen=True)
class Values:
    """A list of names, each with its value."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Figures:
    """Shares with their intervals, each between its label and what it means."""

    figures: Sequence[tuple[str, Estimate, str]]


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    name: str  # of its file, and unique on a page


@dataclass(frozen=True)
class Chart:
    """A sentence with a chart, which is only drawn where it is seen. Memoise what `draw` calls."""

    draw: Callable[[], go.Figure]
    sentence: str
    name: str  # of its file, and unique on a page


@dataclass(frozen=True)
class Html:
    """A diagram whose author has escaped the users' text. The command line leaves it out."""

    markup: str


@dataclass(frozen=True)
class Row:
    """Cells side by side."""

    cells: Sequence[Sequence[Block]]
    boxed: bool = False


@dataclass(frozen=True)
class Folded:
    """Detail. A page makes it once opened, the report always, and the command line never."""

    title: str
    view: Callable[[], Iterable[Block]]
    key: str  # unique on a page


@dataclass(frozen=True)
class Private:
    """A block that may quote a patient's cells. The report has `instead` in its place."""

    block: Block
    instead: Block | None = None


# A string is a paragraph, and a list of strings is a list.
type Block = (
    str
    | list[str]
    | Text
    | Judgement
    | Values
    | Figures
    | Table
    | Chart
    | Html
    | Row
    | Folded
    | Private
)
type View = Iterator[Block]


def side_by_side(*blocks: Block) -> Row:
    return Row([[block] for block in blocks])
