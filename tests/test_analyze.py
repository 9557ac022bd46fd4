"""`gemergence analyze`, through the command line's own entry point."""

import csv
import html
import inspect
import io
import json
import re
import shlex
import subprocess
import sys
import threading
import tracemalloc
import warnings
from argparse import ArgumentParser
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import gemergence as ge
from gemergence.analyze import catalogue, conclusions, formats, loading, measuring, options, outputs
from gemergence.analyze.parser import add_arguments, as_option
from gemergence.cli import main
from gemergence.errors import Remedy

RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=(401, 3))
SERIES = pd.DataFrame({"a": NOISE[1:, 0], "b": NOISE[1:, 1] + NOISE[:-1, 0], "c": NOISE[1:, 2]})
POSITIONS = RNG.normal(size=(300, 4, 2))
AWKWARD = ["<script>alert(1)</script>", r"$\bad{$", "=1+1"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SERIES.to_csv("series.csv", index_label="time")
    SERIES.set_axis(AWKWARD, axis="columns").to_csv("awkward.csv", index=False)
    np.save("tracks.npy", POSITIONS)


@pytest.fixture
def analyze(capsys):
    def run(command):
        assert main(["analyze", *shlex.split(command)]) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def refusal(capsys):
    def run(command):
        assert main(["analyze", *shlex.split(command)]) == 1
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1)
        return err

    return run


@pytest.fixture
def tidy(analyze):
    return lambda command: pd.read_csv(io.StringIO(analyze(f"{command} --format csv")))


@pytest.mark.parametrize(
    ("words", "measure"),
    [
        ("", ge.granger),
        ("--order 2 --degree 2 --test F", partial(ge.granger, order=2, degree=2, test="F")),
        ("--macro b --order bic", partial(ge.emergence, macro="b", order="bic")),
        ("--source a --source c --target b", partial(ge.causality, source=["a", "c"], target="b")),
        ("--measure autonomy --target b", partial(ge.autonomy, target="b")),
        ("--target b", partial(ge.autonomy, target="b")),
        ("--macro b --measure psi --lag 2", partial(ge.psi, macro="b", lag=2)),
        ("--macro b --measure dynamical-dependence", partial(ge.dynamical_dependence, macro="b")),
        ("--estimator state-space", partial(ge.granger, estimator="state-space")),
        (
            "--measure transfer-entropy --surrogates 19 --seed 1",
            partial(ge.transfer_entropy, surrogates=19, seed=1),
        ),
        (
            "--macro b --estimator knn --surrogates 19",
            partial(ge.emergence, macro="b", estimator="knn", surrogates=19),
        ),
        ("--macro b --measure psi --estimator knn", partial(ge.psi, macro="b", estimator="knn")),
        ("--estimator products", partial(ge.granger, estimator="products")),
        ("--window 200", partial(ge.spectrogram, size=200)),
        ("--dimension 1 --starts 5", partial(ge.find_macro, starts=5)),
        ("--pairwise", partial(ge.granger, conditional=False)),
        ("--groups p=a,c q=b", partial(ge.granger, groups={"p": ["a", "c"], "q": "b"})),
        (
            "--band 8 13 --sampling-rate 50",
            partial(ge.band_causality, low=8, high=13, sampling_rate=50),
        ),
        ("--measure spectral --source a --target b", partial(ge.spectral, source="a", target="b")),
        ("--columns b,a", lambda data: ge.granger(data[["b", "a"]])),
        ("--columns a --macro b", lambda data: ge.emergence(data[["a", "b"]], "b")),
        ("--exclude c --difference", lambda data: ge.granger(data[["a", "b"]].diff())),
    ],
)
def test_gives_what_the_library_gives(tidy, words, measure):
    table, expected = tidy(f"series.csv {words}"), measure(SERIES).to_frame()
    compared = expected.columns.intersection(["value", "pvalue"])
    np.testing.assert_allclose(table[compared], expected[compared], 1e-8)


def test_text_names_the_one_true_link(analyze):
    text = analyze("series.csv")
    assert "1 of 6 links have p < 0.05 after FDR correction." in text
    assert re.search(r"corrected p\n +a +b ", text)


def test_correction_is_added_beside_the_plain_pvalue(tidy):
    table = tidy("series.csv --correction bonferroni")
    family = np.where(table["source"] == table["target"], 3, 6)
    np.testing.assert_allclose(table["corrected_pvalue"], np.minimum(family * table["pvalue"], 1))
    assert "corrected_pvalue" not in tidy("series.csv --correction none")


@pytest.mark.parametrize("question", ["", "--macro b", "--source a --target b"])
def test_interval_lies_on_the_row_that_it_belongs_to(tidy, question):
    table = tidy(f"series.csv --order 1 --interval {question}").dropna(subset="low")
    strongest = table.loc[table["value"].idxmax()]
    assert strongest["target"] == "b"
    assert strongest["low"] <= strongest["value"] <= strongest["high"]


def test_tracks_are_tested_against_the_null_in_any_form(tidy):
    series = partial(ge.trajectories.series, origin=(-1, 2))
    null = ge.agent_null(POSITIONS, series, macro="centre", surrogates=19, seed=3)
    frame, agent = np.indices(POSITIONS.shape[:2]).reshape(2, -1)
    rows = np.column_stack([agent, frame, POSITIONS.reshape(-1, 2)])
    # One agent stays on alone. Those frames say nothing about the group.
    np.savetxt(
        "tracks.txt", [*rows, *([0, 300 + i, 0, i] for i in range(900))], header="id frame x y"
    )
    for file in ("tracks.npy", "tracks.txt"):
        first = tidy(f"{file} --origin -1 2 --surrogates 19 --seed 3").iloc[0]
        assert first["value"] == pytest.approx(null.value)
        assert first["null_median"] == pytest.approx(np.median(null.null))
        assert first["null_pvalue"] == pytest.approx(null.pvalue)


def test_eeg_with_an_evoked_response_and_a_copied_trial(analyze):
    rng = np.random.default_rng(1)
    response = 2 * rng.normal(size=61)
    trials = rng.normal(size=(30, 2, 60)) + np.array([response[1:], response[:-1]])
    np.save("eeg.npy", trials[[0, *range(30)]])
    command = "eeg.npy --axes trial,channel,time --order 1 --format json"
    advice = " ".join(json.loads(analyze(f"{command} --test F"))["warnings"])
    assert "--remove-evoked" in advice
    assert "--drop-trials" in advice

    cleaned = json.loads(analyze(f"{command} --remove-evoked --drop-trials 0"))
    expected = ge.granger((trials - trials.mean(axis=0)).transpose(0, 2, 1), order=1)
    assert [row["value"] for row in cleaned["results"]] == pytest.approx(np.ravel(expected.value))
    assert not re.search("evoked|identical", " ".join(cleaned["warnings"]))


def test_json_is_strict_and_csv_holds_no_formula(analyze):
    text = analyze("awkward.csv --macro =1+1 --format json")
    results = json.loads(text, parse_constant=pytest.fail)["results"]
    assert (results[0]["target"], results[0]["statistic"]) == ("=1+1", None)
    rows = list(csv.DictReader(io.StringIO(analyze("awkward.csv --format csv"))))
    assert {row["source"] for row in rows} == {*AWKWARD[:2], "'=1+1"}


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("awkward.csv", html.escape(AWKWARD[0])),
        ("awkward.csv --macro =1+1 --measure psi", "=1+1"),
        ("tracks.npy --origin 0,0 --surrogates 19 --interval --order 1", "origin at a corner"),
    ],
)
def test_report_is_self_contained_and_keeps_names_as_text(analyze, tmp_path, command, shown):
    analyze(f"{command} --report out.html")
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert shown in page
    assert page.count('src="data:image/png') >= 2
    assert not re.search(r'<script|<link|(src|href)="(?!data:)', page)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("absent.csv", "No such file"),
        ("series.csv --macro B", "no column 'B'. The columns are 'a', 'b', 'c'"),
        ("series.csv --order 0", "largest order"),
        ("series.csv --order many", "many"),
        ("series.csv --lag 2", "--lag doesn't apply"),
        ("series.csv --source a", "needs --target"),
        ("series.csv --measure psi", "psi needs --macro"),
        ("series.csv --macro b --target a", "--target doesn't apply to emergence"),
        ("series.csv --macro b --measure psi --order 2", "--order doesn't apply to psi"),
        ("tracks.npy --origin 0 0 --measure granger", "--origin doesn't apply"),
        ("tracks.npy --origin 0 0 --macro a", "--macro is only for a table"),
        ("series.csv --origin 0 0", "with --agent"),
        ("series.csv --surrogates 99", "add --estimator knn"),
        ("series.csv --paired", "--against"),
        ("series.csv --against awkward.csv", "at least two files"),
        ("series.csv awkward.csv --against series.csv tracks.npy", "series.csv is given 2 times"),
        ("a b --against c d e --paired", "there are 2 and 3"),
        ("a b --against c series.csv --report series.csv", "would replace the data"),
        ("'ser*.csv' --report series.csv", "would replace the data"),
        ("series.csv --dimension 1 --interval", "--interval doesn't apply"),
        ("tracks.npy --measure group-emergence --difference", "uses steps"),
        ("tracks.npy --measure group-emergence --macro size", "polarisation"),
        ("series.csv --box 9", "only for tracked agents"),
        ("series.csv --groups a b", "as in --groups left=a,b"),
        ("series.csv --macro b --pairwise", "--pairwise doesn't apply to emergence"),
        ("series.csv --sensitivity", "for a single value"),
        ("series.csv --remove-evoked", "only one"),
        ("series.csv --drop-trials 1", "needs trials"),
        ("series.csv --exclude a b c", "no data"),
        ("series.csv --report series.csv", "would replace the data"),
        ("series.csv --report .", "not an ordinary file"),
        ("series.csv --report kept.csv", "same file"),
        ("series.csv --report series.csv/out.html", "not a folder"),
        ("tracks.npy", "--axes time,agent,coordinate"),
        ("tracks.npy --axes time,agent,coordinate --measure emergence", "--origin"),
        ("tracks.npy --origin 1", "2 finite coordinates"),
        ("tracks.npy --origin 0 0 --agents 9", "from 2 to 4"),
        ("pickled.npy", "--allow-pickle"),
    ],
)
def test_bad_input_gets_one_line_and_spares_the_output(tmp_path, refusal, command, message):
    np.save("pickled.npy", {"trajectories": POSITIONS})
    (kept := tmp_path / "kept.csv").write_text("earlier result")
    before = sorted(tmp_path.iterdir())
    assert message in refusal(f"{command} -o kept.csv")
    assert kept.read_text() == "earlier result"
    assert sorted(tmp_path.iterdir()) == before


def test_a_bad_option_gets_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["analyze", "series.csv", "--degree", "0"])
    assert capsys.readouterr().err.count("\n") == 1


def test_the_output_takes_its_format_from_its_suffix(analyze, tmp_path):
    assert analyze("series.csv -o out.json") == ""
    assert len(json.loads((tmp_path / "out.json").read_text())["results"]) == 9


def test_help_loads_no_numerical_library():
    code = "import sys, gemergence.analyze; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("measure", catalogue.MEASURES, ids=lambda measure: measure.name)
def test_the_catalogue_agrees_with_each_measures_signature(measure):
    _, *parameters = inspect.signature(measure.load()).parameters.values()
    offered = {option.name for option in measure.options} - {"band"}  # That is low and high.
    if parameters[-1].kind is inspect.Parameter.VAR_KEYWORD:  # The rest go to `spectral`.
        parameters[-1:] = list(inspect.signature(ge.spectral).parameters.values())[1:]
    assert offered <= {p.name for p in parameters}
    required = {p.name for p in parameters if p.default is p.empty} - {"low", "high"}
    assert required <= {option.name for option in measure.needs}


def test_every_option_of_read_table_is_offered():
    _, *keywords = inspect.signature(ge.read_table).parameters
    assert {option.name for option in options.READING} == set(keywords)


# Advice


def with_a_code(path):
    SERIES.assign(a=SERIES["a"].mask(SERIES.index == 5, -999.9)).to_csv(path, index=False)


def with_an_empty_row(path):
    SERIES.mask(SERIES.index.to_series() == 5, axis=0).to_csv(path, index=False)


def with_ambiguous_dates(path):
    dates = [f"{day:02}/{month:02}/2024" for month in range(1, 13) for day in range(1, 13)]
    SERIES.head(len(dates)).assign(date=dates).to_csv(path, index=False)


DOUBTFUL_FILES = {
    "--missing": with_a_code,
    "--empty-rows": with_an_empty_row,
    "--dayfirst": with_ambiguous_dates,
    "--header": lambda path: path.write_text("p,q,r\n" + SERIES.to_csv(index=False)),
    "--time": lambda path: SERIES.sample(frac=1, random_state=0).to_csv(path),
    "--encoding": lambda path: SERIES.add_prefix("é").to_csv(path, encoding="cp1252"),
    "--decimal": lambda path: (abs(SERIES) + 1).to_csv(path, sep=";", float_format="%.3f"),
}


@pytest.mark.parametrize("option", DOUBTFUL_FILES)
def test_the_readers_advice_works_as_printed(tmp_path, analyze, refusal, option):
    DOUBTFUL_FILES[option](tmp_path / "doubtful.csv")
    message = refusal("doubtful.csv")
    assert "=" not in message
    advice = re.search(rf"{option}( '.*?'| (?!or )[\w.-]+)?", message)[0]
    assert "of 6 links" in analyze(f"doubtful.csv --order 1 {advice}")


def test_the_suggested_origin_works_as_printed(analyze, refusal):
    np.save("far.npy", POSITIONS - 50_000)
    command = "far.npy --axes time,agent,coordinate --measure psi"
    advice = re.search("--origin .*", refusal(command))[0]
    assert "(-50000, -50000)" in " ".join(analyze(f"{command} {advice} --surrogates 0").split())


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(["exclude", "source", "missing"]),
    st.lists(st.text("ab1 -.,'\"$=é", max_size=5).filter("--".__ne__), min_size=1, max_size=3),
)
def test_any_names_in_a_remedy_survive_the_shell_and_the_parser(option, names):
    add_arguments(parser := ArgumentParser())
    args = parser.parse_args(["file", *shlex.split(as_option(Remedy(option, names)))])
    assert vars(args)[option] == names


@pytest.mark.parametrize(
    ("remedy", "typed"),
    [
        (Remedy("header", 0), "--header 0"),
        (Remedy("agent", False), "--no-agent"),
        (Remedy("decimal", "."), "--decimal '.'"),
        (Remedy("exclude", action="Drop it"), "Drop it with --exclude"),
        (Remedy("measure", "psi", function="gemergence.psi"), "--measure psi"),
        (Remedy("only_in_python", 3), "only_in_python=3"),
    ],
)
def test_a_remedy_is_spelled_as_an_option(remedy, typed):
    assert as_option(remedy) == typed


@pytest.mark.parametrize("name", ["time=False", "a key=1", "Drop it.", "gemergence.psi"])
def test_a_name_that_looks_like_advice_is_unchanged(analyze, refusal, name):
    SERIES.assign(**{name: 1.0}).to_csv("flat.csv")
    assert repr(name) in refusal("flat.csv")
    SERIES.assign(**{name: SERIES["c"].cumsum()}).drop(columns="c").to_csv("walk.csv")
    assert repr(name) in " ".join(json.loads(analyze("walk.csv --format json"))["warnings"])


# Outputs


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr(loading, "read", lambda *_, **__: pytest.fail("The work began."))


@pytest.mark.parametrize("option", ["-o", "--report"])
@pytest.mark.parametrize(
    "alias", ["nope/../series.csv", "soft", "hard", "nope/../hard", "here/soft", "~/series.csv"]
)
def test_no_name_for_the_input_can_be_an_output(
    tmp_path, monkeypatch, refusal, no_work, option, alias
):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "soft").symlink_to("series.csv")
    (tmp_path / "hard").hardlink_to("series.csv")
    (tmp_path / "here").symlink_to(".")
    assert "would replace the data" in refusal(f"series.csv {option} {alias}")
    assert "would replace the data" in refusal(f"{alias} {option} series.csv")
    assert "same file" in refusal(f"awkward.csv -o series.csv --report {alias}")


@pytest.mark.parametrize("option", ["-o", "--report"])
@pytest.mark.parametrize(
    "path", [f"new/{'x' * 300}", f"new/x.{'y' * 240}", "loop", "loop/out", "nope/../series.csv/out"]
)
def test_an_unwritable_output_is_found_before_the_work(tmp_path, refusal, no_work, option, path):
    (tmp_path / "loop").symlink_to("loop")
    before = sorted(tmp_path.iterdir())
    assert "Can't write to" in refusal(f"series.csv {option} {path}")
    assert sorted(tmp_path.iterdir()) == before


def test_an_output_may_be_in_a_new_folder_or_behind_a_link(tmp_path, analyze):
    (tmp_path / "link.csv").symlink_to("new/folder/out.csv")
    analyze("series.csv -o link.csv")
    assert len(pd.read_csv("new/folder/out.csv")) == 9
    assert (tmp_path / "link.csv").is_symlink()


@pytest.mark.parametrize("form", ["csv", "json", "text"])
def test_no_letter_is_lost_on_a_narrow_stdout(monkeypatch, form):
    SERIES.rename(columns={"b": "温度"}).to_csv("named.csv")

    def printed(words):
        monkeypatch.setattr(sys, "stdout", stdout := io.TextIOWrapper(io.BytesIO(), "cp1252"))
        assert main(["analyze", "named.csv", "--format", form, *words.split()]) == 0
        assert (stdout.encoding, stdout.errors) == ("cp1252", "strict")
        return stdout.buffer.getvalue().decode("utf-8" if form == "csv" else "unicode-escape")

    assert "温度" in printed("")
    assert "Ψ" in printed("--macro a --measure psi")


@pytest.mark.parametrize("form", ["csv", "json"])
def test_a_long_table_is_written_whole_without_being_held_as_text(tmp_path, monkeypatch, form):
    np.save("wide.npy", np.random.default_rng(2).normal(size=(500, 70)))
    monkeypatch.setattr(formats, "_ROWS_IN_A_PIECE", 100)
    peaks = []

    def watched(found, write=formats.WRITERS[form]):
        conclusions.conclude(found)  # This makes the table, which the job does need.
        tracemalloc.start()
        yield from write(found)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    monkeypatch.setitem(formats.WRITERS, form, watched)
    assert main(["analyze", "wide.npy", "--order", "1", "-o", f"out.{form}"]) == 0
    text = (tmp_path / f"out.{form}").read_text()
    rows = json.loads(text)["results"] if form == "json" else [*csv.DictReader(io.StringIO(text))]
    assert len({(row["source"], row["target"]) for row in rows}) == len(rows) == 70 * 70
    assert peaks[0] < len(text)


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (pd, "read_csv"),
        (measuring, "measure_one"),
        (formats, "_json_row"),
        (outputs, "write_files"),
    ],
)
def test_running_out_of_memory_gets_one_line(tmp_path, monkeypatch, refusal, module, step):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr(module, step, exhausted)
    before = sorted(tmp_path.iterdir())
    assert "not enough memory" in refusal("series.csv -o out.json")
    assert sorted(tmp_path.iterdir()) == before


def test_warnings_are_silenced_only_in_the_commands_thread_and_while_it_runs(monkeypatch, analyze):
    def warn(text):
        warnings.warn(text, ge.UnreliableResultWarning, stacklevel=1)

    def load_and_warn(*args, load=loading.read, **keywords):
        warn("own")
        (other := threading.Thread(target=warn, args=["other thread"])).start()
        other.join()
        return load(*args, **keywords)

    analyze("series.csv")  # Libraries add filters of their own when they are first imported.
    monkeypatch.setattr(loading, "read", load_and_warn)
    with warnings.catch_warnings(record=True, action="always") as seen:
        before = list(warnings.filters)
        analyze("series.csv")
        assert warnings.filters == before
        warn("afterwards")
    assert [str(warning.message) for warning in seen] == ["other thread", "afterwards"]


def test_covariates_angles_and_direction(analyze, tidy):
    rng = np.random.default_rng(0)
    driver, x, y, turns = rng.standard_normal((4, 600))
    heading = 20 * turns.cumsum() % 360
    data = pd.DataFrame({"x": x + driver, "y": y + np.roll(driver, 1), "d": driver, "h": heading})
    data.to_csv("known.csv", index=False)
    expected = ge.granger(data, covariates="d", angles={"h": 360})
    table = tidy("known.csv --columns x y --covariates d --angles h=360")
    np.testing.assert_allclose(table["pvalue"], np.ravel(expected.pvalue))
    assert len(tidy("known.csv --no-angles")) == 16
    leads = tidy("known.csv --columns x y --measure direction")
    np.testing.assert_allclose(leads["value"], np.ravel(ge.direction(data[["x", "y"]]).value))
    assert "1 of 2 links" in analyze("known.csv --columns x y --measure direction")


def test_tracks_in_a_box(tidy):
    positions = np.random.default_rng(0).normal(0, 0.5, (400, 3, 2)).cumsum(axis=0) % 10
    np.save("box.npy", positions)
    expected = ge.emergence(ge.trajectories.series(positions, (5, 5), box=10), "centre")
    first = tidy("box.npy --origin 5 5 --box 10 --surrogates 0").iloc[0]
    assert first["value"] == pytest.approx(expected.value)


def test_values_can_be_had_without_a_test(analyze, tidy):
    assert "pvalue" not in tidy("series.csv --test none")
    assert "No link was tested." in analyze("series.csv --test none")
    assert "G-emergence is" in analyze("series.csv --macro b --test none")
    assert "p-values, uncorrected" in analyze("series.csv --correction none")
