"""Run the benchmarks, print their tables, and put them in the manual."""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import gemergence as ge
from benchmarks import (
    awkward,
    boids,
    coverage,
    false_positives,
    geb,
    growth,
    information,
    information_errors,
    macros,
    measures,
    predator_prey,
    reading,
    studies,
    toolbox,
)
from benchmarks.pages import DOCS, publish, speed_table

# A part yields its tables one at a time, each after the page and the mark where it belongs.
Tables = Iterator[tuple[str, str, pd.DataFrame | str]]


def speed() -> Tables:
    rows = [row for own in (measures, toolbox, boids, predator_prey, geb) for row in own.rows()]
    yield "speed.md", "targets", speed_table(row for row in rows if row.target)
    yield "speed.md", "other work", speed_table(row for row in rows if not row.target)


def model_free_speed() -> Tables:
    yield "model-free.md", "speed", speed_table(information.rows())


def studies_speed() -> Tables:
    yield "studies.md", "speed", speed_table(studies.speed_rows())


def macros_speed() -> Tables:
    yield "macros.md", "speed", speed_table(macros.rows())


def reading_speed() -> Tables:
    yield "your-data.md", "reading", speed_table(reading.rows()).drop(columns="Beside")


def time_and_memory() -> Tables:
    frame = growth.growth()
    frame.to_csv(DOCS / "growth.csv", index=False, float_format="%.4g")
    growth.draw(frame, DOCS / "growth.png")
    yield "speed.md", "growth", growth.as_table(frame)
    yield "speed.md", "refusal", growth.in_new_process(growth.refusal_under_a_cap)


def ordinary_errors() -> Tables:
    yield "error-rates.md", "false positives", false_positives.false_positives()
    yield "error-rates.md", "power", false_positives.power()
    yield "error-rates.md", "other tests", false_positives.other_tests()


def awkward_errors() -> Tables:
    yield "error-rates.md", "shared causes", awkward.shared_causes()
    yield "error-rates.md", "filters", awkward.filters()


def interval_errors() -> Tables:
    yield "error-rates.md", "coverage", coverage.coverage()


def toolbox_errors() -> Tables:
    yield "toolbox.md", "nulls", toolbox.false_positives()
    yield "toolbox.md", "coverage", toolbox.coverage()


def model_free_errors() -> Tables:
    yield "model-free.md", "false links", information_errors.false_links()
    yield "model-free.md", "tails", information_errors.tails()
    yield "model-free.md", "coverage", information_errors.coverage()
    yield "model-free.md", "neighbours", information_errors.limit_of_neighbours()
    yield "model-free.md", "counts", information_errors.limit_of_counts()


def studies_errors() -> Tables:
    yield "studies.md", "networks", studies.networks()
    yield "studies.md", "comparisons", studies.comparisons()


def macros_errors() -> Tables:
    yield "macros.md", "search", macros.search_rates()
    yield "macros.md", "groups", macros.group_rates()


def real_eeg(path: Path) -> Tables:
    yield "error-rates.md", "real EEG", awkward.real_eeg(path)
    yield "studies.md", "real EEG", studies.real_eeg(path)


PARTS = {
    "speed": speed,
    "model-free-speed": model_free_speed,
    "studies-speed": studies_speed,
    "macros-speed": macros_speed,
    "reading": reading_speed,
    "growth": time_and_memory,
    "calibration": ordinary_errors,
    "awkward": awkward_errors,
    "coverage": interval_errors,
    "toolbox": toolbox_errors,
    "model-free": model_free_errors,
    "studies": studies_errors,
    "macros": macros_errors,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--eeg", type=Path, metavar="FILE", help=awkward.real_eeg.__doc__)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part called {', '.join(unknown)}")
    chosen = [PARTS[name]() for name in arguments.parts or ([] if arguments.eeg else PARTS)]
    if arguments.eeg:
        chosen.append(real_eeg(arguments.eeg))
    warnings.simplefilter("ignore", ge.UnreliableResultWarning)
    for tables in chosen:
        for page, mark, content in tables:
            publish(page, mark, content)


if __name__ == "__main__":
    main()
