import json
import shlex

import numpy as np
import pandas as pd
import pytest

from gemergence.cli import main


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def saved(tmp_path):
    """Write text, or a DataFrame as CSV, and give the file's path."""

    def save(content, name="table.csv", **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(**{"index": False, **options})
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def command(capsys):
    """Run `gemergence analyze`, for its result as JSON or the one line of its refusal."""

    def run(path, words=""):
        status = main(["analyze", str(path), "--format", "json", *shlex.split(words)])
        out, err = capsys.readouterr()
        assert status == 0 or (out, err.count("\n")) == ("", 1)
        return json.loads(out) if status == 0 else err

    return run
