"""Put a benchmark's table in the manual."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from benchmarks.timing import Row

DOCS = Path(__file__).parents[1] / "docs"


def markdown(frame: pd.DataFrame) -> str:
    rows = [list(frame.columns), ["---"] * frame.shape[1], *frame.astype(object).to_numpy()]
    return "\n".join(f"| {' | '.join(str(cell).strip() for cell in row)} |" for row in rows)


def publish(page: str, mark: str, content: pd.DataFrame | str) -> None:
    """Print `content`, and put it between the page's <!-- mark --> and <!-- end --> comments."""
    text = content if isinstance(content, str) else markdown(content)
    print(f"\n{text}", flush=True)
    path = DOCS / page
    before, marked = path.read_text("utf-8"), re.compile(f"<!-- {mark} -->.*?<!-- end -->", re.S)
    path.write_text(
        marked.sub(lambda _: f"<!-- {mark} -->\n\n{text}\n\n<!-- end -->", before), "utf-8"
    )


def duration(seconds: float) -> str:
    unit, name = next(
        u for u in [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")] if seconds >= u[0]
    )
    return f"{seconds / unit:.3g} {name}"


def speed_table(rows: Iterable[Row]) -> pd.DataFrame:
    def cells(row: Row) -> dict[str, str]:
        ratio = row.beside_seconds / row.seconds
        shown = {
            "Work": row.work,
            "Time": duration(row.seconds),
            "Beside": row.beside,
            "Its time": duration(row.beside_seconds),
            "Speed-up": f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:#.2g}".rstrip(".") + "×",
        }
        if row.target:
            shown["Target"] = f"{row.target:g}×" + (" (missed)" if ratio < row.target else "")
        return shown

    return pd.DataFrame(map(cells, rows)).fillna("")
