"""Turn any number of rows into a result of bounded size, in one pass and flat memory."""

import heapq
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

# No token is shorter than a byte: under 2,000 tokens, for every tokenizer and language.
MAX_BYTES = 1999
TOP_ROWS = 5
MAX_CELL = 80
MAX_DISTINCT = 12
BATCH = 500  # more rows than could fit in MAX_BYTES
NUMBERS = (int, float, Decimal)
Row = Sequence[Any]


def bounded(columns: Sequence[str], rows: Iterable[Row], *, top_by: str | None = None) -> str:
    """JSON with the count, statistics over all rows, and the rows themselves if they fit.

    If not, it is marked partial and holds the first rows, or the largest by the column `top_by`.
    Pass a cursor, not a list.
    """
    ranked = None if top_by is None else list(columns).index(top_by)
    tallies = [_Tally() for _ in columns]
    kept: list[Row] = []
    count, remaining = 0, iter(rows)
    while batch := list(islice(remaining, BATCH)):
        count += len(batch)
        for tally, values in zip(tallies, zip(*batch, strict=True), strict=True):
            tally.add(values)
        room = BATCH if count < BATCH else TOP_ROWS
        if ranked is None:
            kept = (kept + batch)[:room]
        else:
            kept = heapq.nlargest(room, kept + batch, key=lambda row: _rank(row[ranked]))

    statistics = {n: found for n, t in zip(columns, tallies, strict=True) if (found := t.report())}
    table = {"statistics": statistics, "columns": list(columns), "rows": list(map(list, kept))}
    if len(kept) == count and _fits(whole := _json({"partial": False, "count": count, **table})):
        return whole
    order = f"largest by {_cut(top_by)}" if top_by else "first"
    note = f"Statistics cover all rows. Only the {order} are listed: narrow the query for others."
    return _shrunk({"partial": True, "count": count, "note": note}, statistics, columns, kept)


class _Tally:
    """What is known of one column."""

    def __init__(self) -> None:
        self.numbers = self.empty = 0
        self.sum: Any = 0
        self.extremes: list[Any] = []
        self.labels: Counter[str] | None = Counter()

    def add(self, values: Sequence[Any]) -> None:
        self.empty += values.count(None)
        if numbers := [v for v in values if type(v) in NUMBERS and v == v]:  # NaN != NaN
            self.numbers += len(numbers)
            try:
                self.sum = sum(numbers, self.sum)
            except (TypeError, ArithmeticError):  # Decimal refuses floats, and opposite infinities
                self.sum = sum(map(float, numbers), float(self.sum))
            numbers += self.extremes
            self.extremes = [min(numbers), max(numbers)]
        if self.labels is not None:
            self.labels.update(v for v in values if isinstance(v, str))
            if len(self.labels) > MAX_DISTINCT or any(len(v) > MAX_CELL for v in self.labels):
                self.labels = None  # ids or free text, not categories

    def report(self) -> dict[str, Any]:
        found: dict[str, Any] = {"empty": self.empty} if self.empty else {}
        if self.numbers > 1:
            low, high = self.extremes
            mean = float(f"{self.sum / self.numbers:.10g}")
            found |= {"sum": self.sum, "mean": mean, "min": low, "max": high}
        if self.labels and self.labels.total() > len(self.labels):
            found["counts"] = dict(self.labels.most_common())
        return found


def _shrunk(
    head: dict[str, Any], statistics: dict[str, Any], columns: Sequence[str], rows: list[Row]
) -> str:
    """Give up rows until one is left, then columns from the right."""
    width, height = min(len(columns), BATCH), TOP_ROWS
    while True:
        names = list(columns[:width])
        result = head | {
            "statistics": {name: statistics[name] for name in names if name in statistics},
            "columns": names,
            "rows": [[_cut(cell) for cell in row[:width]] for row in rows[:height]],
        }
        if width < len(columns):
            result["columns_left_out"] = len(columns) - width
        if _fits(text := _json(result)):
            return text
        width, height = (width, height - 1) if height > 1 else (width - 1, height)


def _rank(value: Any) -> tuple[int, Any]:
    """Numbers rank above text and dates, and those above empty cells."""
    if value is None or value != value:
        return 0, 0
    return (2, value) if type(value) in NUMBERS else (1, str(value))


def _cut(cell: object) -> object:
    return f"{text[:MAX_CELL]}…" if len(text := str(cell)) > MAX_CELL else cell


def _json(result: dict[str, Any]) -> str:
    return json.dumps(result, ensure_ascii=False, separators=(",", ":"), default=str)


def _fits(text: str) -> bool:
    return len(text.encode(errors="replace")) <= MAX_BYTES
