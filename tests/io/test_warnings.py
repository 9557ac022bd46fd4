"""The readers hide their libraries' warnings without hiding anyone else's."""

import warnings

import pandas as pd
import pytest

from gemergence.io import read_table
from gemergence.runtime.silence import ignoring


def test_a_column_of_mixed_types_gives_no_warning(tmp_path):
    path = tmp_path / "mixed.csv"
    path.write_text("a,b\n" + "0.5,1.5\n" * 300_000 + "1 000.5,2.5\n")
    with pytest.warns(pd.errors.DtypeWarning):
        pd.read_csv(path)
    with warnings.catch_warnings(action="error"):
        assert read_table(path)["a"].iloc[-1] == 1000.5


def test_silence_ends_even_if_other_code_restores_the_filters_later():
    with warnings.catch_warnings(action="error"):
        overlapping = warnings.catch_warnings()
        with ignoring(UserWarning):
            overlapping.__enter__()
            warnings.warn("hidden", UserWarning, stacklevel=1)
        overlapping.__exit__(None, None, None)
        with pytest.raises(UserWarning):
            warnings.warn("shown", UserWarning, stacklevel=1)
