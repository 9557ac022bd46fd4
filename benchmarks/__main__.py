"""Run the benchmarks, print their tables, and put them in the docs.

python -m benchmarks [speed] [growth] [calibration] [awkward] [coverage] [--eeg FILE]
"""

import argparse
import re
from pathlib import Path

import pandas as pd

from benchmarks import (
    awkward,
    boids,
    coverage,
    false_positives,
    geb,
    growth,
    measures,
    predator_prey,
    toolbox,
)
from benchmarks.timing import Row

DOCS = Path(__file__).parents[1] / "docs"


def markdown(frame: pd.DataFrame) -> str:
    rows = [list(frame.columns), ["---"] * frame.shape[1], *frame.astype(object).to_numpy()]
    return "\n".join(f"| {' | '.join(str(cell).strip() for cell in row)} |" for row in rows)


def publish(page: str, name: str, content: pd.DataFrame | str) -> None:
    """Print `content`, and put it between the page's <!-- name --> and <!-- end --> marks."""
    text = content if isinstance(content, str) else markdown(content)
    print(f"\n{text}", flush=True)
    path = DOCS / page
    before, marked = path.read_text("utf-8"), re.compile(f"<!-- {name} -->.*?<!-- end -->", re.S)
    path.write_text(
        marked.sub(lambda _: f"<!-- {name} -->\n\n{text}\n\n<!-- end -->", before), "utf-8"
    )


def duration(seconds: float) -> str:
    unit, name = next(
        u for u in [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")] if seconds >= u[0]
    )
    return f"{seconds / unit:.3g} {name}"


def speed_table(rows: list[Row]) -> pd.DataFrame:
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

    return pd.DataFrame(map(cells, rows))


def measure_speed() -> None:
    rows = [row for part in (measures, toolbox, boids, predator_prey, geb) for row in part.rows()]
    publish("speed.md", "targets", speed_table([row for row in rows if row.target]))
    publish("speed.md", "other work", speed_table([row for row in rows if not row.target]))


def measure_growth() -> None:
    frame = growth.growth()
    frame.to_csv(DOCS / "growth.csv", index=False, float_format="%.4g")
    growth.draw(frame, DOCS / "growth.png")
    publish("speed.md", "growth", growth.as_table(frame))
    publish("speed.md", "refusal", growth.in_new_process(growth.refusal_under_a_cap))


def measure_calibration() -> None:
    publish("error-rates.md", "false positives", false_positives.false_positives())
    publish("error-rates.md", "power", false_positives.power())
    publish("error-rates.md", "other tests", false_positives.other_tests())


def measure_awkward() -> None:
    publish("error-rates.md", "shared causes", awkward.shared_causes())
    publish("error-rates.md", "filters", awkward.filters())


def measure_coverage() -> None:
    publish("error-rates.md", "coverage", coverage.coverage())


PARTS = {
    "speed": measure_speed,
    "growth": measure_growth,
    "calibration": measure_calibration,
    "awkward": measure_awkward,
    "coverage": measure_coverage,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--eeg", type=Path, metavar="FILE", help=awkward.real_eeg.__doc__)
    arguments = parser.parse_args()
    if arguments.eeg:
        publish("error-rates.md", "real EEG", awkward.real_eeg(arguments.eeg))
    chosen = arguments.parts or ([] if arguments.eeg else list(PARTS))
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"there is no part called {', '.join(unknown)}")
    for part in chosen:
        PARTS[part]()
