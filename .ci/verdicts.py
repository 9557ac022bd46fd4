"""Fail if two folders of results differ in any verdict: verdicts.py COMMITTED RECOMPUTED."""

import csv
import sys
from collections import defaultdict
from pathlib import Path


def verdicts(folder: str) -> dict[tuple[str, str, str], list[str]]:
    found = defaultdict(list)
    # Each notebook's named readings, and the report's verdicts over all the crossed ones.
    for path in Path(folder).glob("*claims*.csv"):
        for row in csv.DictReader(path.read_text("utf-8").splitlines(keepends=True)):
            found[path.name, row["id"], row["reading"]].append(row["verdict"])
    return dict(found)


def main(committed: str, recomputed: str) -> int:
    before, after = verdicts(committed), verdicts(recomputed)
    claims = sorted(before.keys() | after.keys())
    changed = [claim for claim in claims if before.get(claim) != after.get(claim)]
    for claim in changed:
        print(f"{', '.join(claim)}: committed {before.get(claim)}, recomputed {after.get(claim)}")
    print(f"{len(changed)} of {len(claims)} verdicts differ from the committed ones.")
    return 1 if changed or not claims else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
