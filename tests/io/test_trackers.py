"""Trackers' files give the positions that went in, after at most one real choice."""

import h5py
import numpy as np
import pandas as pd
import pytest
import sleap_io
from numpy.testing import assert_allclose, assert_array_equal

import gemergence as ge
from gemergence.trajectories import from_table, series

N, ANIMALS, PARTS = 150, ["ann", "bo", "cy"], ["nose", "tail"]
RNG = np.random.default_rng(0)
POSES = (300 + 100 * RNG.random((1, 3, 2, 2)) + RNG.normal(size=(N, 3, 2, 2)).cumsum(0)).round(3)
NOSES = POSES[:, :, 0]  # (time, agent, coordinate)
SCORES = np.where(np.arange(N * 6).reshape(N, 3, 2, 1) == 44, 0.1, 0.9)  # bo's nose in frame 7
FRAMES, AGENTS = np.indices((N, 3)).reshape(2, -1)
X, Y = NOSES.reshape(-1, 2).T
SETH = "--origin 0 0 --surrogates 0 --order 1 --test F"

pytestmark = pytest.mark.filterwarnings("ignore::gemergence.UnreliableResultWarning")


def deeplabcut(animals=ANIMALS):
    levels = {"scorer": ["net"], "individuals": animals, "bodyparts": PARTS}
    levels["coords"] = ["x", "y", "likelihood"]
    columns = pd.MultiIndex.from_product(levels.values(), names=list(levels))
    values = np.concatenate([POSES, SCORES], axis=3)[:, : len(animals)].reshape(N, -1)
    return pd.DataFrame(values, columns=columns)


def sleap():
    return sleap_io.Labels.from_numpy(
        np.concatenate([POSES, SCORES], axis=3),
        videos=[sleap_io.Video("absent.mp4", open_backend=False)],
        skeletons=[sleap_io.Skeleton(list(PARTS))],
        tracks=[sleap_io.Track(name) for name in ANIMALS],
        return_confidence=True,
    )


def trackmate(path):
    spots = {"LABEL": [f"ID{n}" for n in range(3 * N)], "ID": range(3 * N), "TRACK_ID": AGENTS}
    spots |= {"POSITION_X": X, "POSITION_Y": Y, "POSITION_Z": 0.0, "POSITION_T": FRAMES / 2}
    spots |= {"FRAME": FRAMES, "VISIBILITY": 1, "MANUAL_SPOT_COLOR": np.nan, "SNR_CH1": np.inf}
    table = pd.DataFrame(spots | {"ELLIPSE_X0": 0.5, "ELLIPSE_Y0": 0.25})
    names, rows = table.sample(frac=1, random_state=0).to_csv(index=False).split("\n", 1)
    path.write_text(
        f"{names}\n"
        "Label,Spot ID,Track ID,X,Y,Z,T,Frame,Visibility,Manual spot color,Signal/Noise ratio ch1,"
        "Ellipse center x0,Ellipse center y0\n"
        "Label,Spot ID,Track ID,X,Y,Z,T,Frame,Visibility,Spot color,SNR ch1,El. x0,El. y0\n"
        f",,,(micron),(micron),(micron),(sec),,,,,(micron),(micron)\n{rows}"
    )


def trackpy():
    table = pd.DataFrame({"y": Y, "x": X, "mass": X % 7, "frame": FRAMES, "particle": AGENTS})
    return table.set_index("frame", drop=False)  # As its filters leave it.


def trex(path):
    """A file for each animal, which may start late."""
    for n in range(3):
        fields = {"frame": np.arange(N, dtype="f4"), "time": np.arange(N, dtype="f4") / 30}
        fields |= {"X#wcentroid": NOSES[:, n, 0], "Y#wcentroid": NOSES[:, n, 1]}
        fields |= {"X": POSES[:, n, 1, 0], "Y": POSES[:, n, 1, 1], "SPEED": np.full(N, np.inf)}
        file = path.with_name(path.name.replace("*", str(n)))
        if path.suffix == ".npz":
            np.savez(file, **fields, frame_rate=[30], tracklets=[[0, 9], [10, N]])
        else:
            pd.DataFrame(fields).add_suffix(" (cm)").to_csv(file, index=False)


def idtracker_h5(path):
    with h5py.File(path, "w") as file:
        file.update({"trajectories": NOSES, "id_probabilities": np.ones((N, 3))})
        file.attrs.update({"frames_per_second": 30, "version": "6.0"})


def idtracker_csv(path):
    names = "time," + ",".join(f"{axis}{n}" for n in (1, 2, 3) for axis in "xy")
    rows = np.column_stack([np.arange(N) / 30, NOSES.reshape(N, -1)])
    np.savetxt(path, rows, "%.3f", ",", header=names, comments="")


NOSE = "--part nose"
FILES = {
    "dlc.csv": (lambda path: deeplabcut().to_csv(path), NOSE),
    "dlc.h5": (lambda path: deeplabcut().to_hdf(path, key="df_with_missing", format="table"), NOSE),
    "sleap.slp": (lambda path: sleap_io.save_slp(sleap(), str(path)), NOSE),
    "sleap.h5": (lambda path: sleap_io.save_analysis_h5(sleap(), str(path)), NOSE),
    **{
        f"sleap_{form}.csv": (lambda p, form=form: sleap_io.save_csv(sleap(), str(p), form), NOSE)
        for form in ("sleap", "dlc", "points", "instances")
    },
    "trackmate.csv": (trackmate, ""),
    "trackpy.csv": (lambda path: trackpy().to_csv(path), ""),
    "video_id*.npz": (trex, "--part wcentroid"),
    "video_fish*.csv": (trex, "--part wcentroid"),
    "idtracker.h5": (idtracker_h5, ""),
    "idtracker.csv": (idtracker_csv, ""),
}


@pytest.mark.parametrize("name", FILES)
def test_a_trackers_file_gives_its_positions(tmp_path, command, name):
    write, choice = FILES[name]
    write(path := tmp_path / name)
    table = ge.read_table(path, allow_pickle=True)
    tracks = from_table(table, part=choice.removeprefix("--part ") or None)
    assert_allclose(tracks.positions, NOSES, rtol=1e-6)

    words = SETH + " --allow-pickle" * (name == "dlc.h5")
    if choice:
        assert choice in command(path, words)
    expected = ge.emergence(series(NOSES, (0, 0)), "centre", order=1, test="F").value
    assert command(path, f"{words} {choice}")["results"][0]["value"] == pytest.approx(
        expected, 1e-2
    )


@pytest.mark.parametrize("name", [name for name in FILES if name.startswith(("dlc", "sleap"))])
def test_doubtful_points_are_named_and_can_become_gaps(tmp_path, name):
    FILES[name][0](path := tmp_path / name)
    if name == "sleap_dlc.csv":  # That form may be written with no likelihoods.
        return
    table = ge.read_table(path, allow_pickle=True)
    assert not table.filter(regex="score|likelihood").shape[1]
    assert "min_confidence=0.5" in " ".join(table.attrs["notes"])
    table = ge.read_table(path, allow_pickle=True, min_confidence=0.5)
    lost = np.isnan(from_table(table, part="nose").positions).any(axis=2)
    assert np.argwhere(lost).tolist() == [[7, 1]]


def test_one_animals_parts_are_its_agents(saved, command):
    path = saved(deeplabcut(["ann"]).droplevel("individuals", axis="columns"), index=True)
    table = ge.read_table(path)
    assert list(table) == ["nose.x", "nose.y", "tail.x", "tail.y"]
    assert from_table(table).agents == PARTS
    assert_array_equal(from_table(table).positions, POSES[:, 0])
    assert "2 tracked agents" in " ".join(command(path, "--measure granger")["notes"])
    assert command(path, "--source nose.x --target tail.x")["results"][0]["source"] == "nose.x"


def test_the_trackers_own_dataframes():
    assert_array_equal(from_table(deeplabcut(), part="nose").positions, NOSES)
    assert_array_equal(from_table(trackpy()).positions, NOSES)
    assert len(ge.granger(deeplabcut(["ann"]), order=1).value) == 4


def test_an_animal_that_is_never_seen_or_is_lost_to_infinity():
    table = deeplabcut()
    table.loc[:, ("net", "cy")] = np.nan
    table.iloc[5, :2] = np.inf
    tracks = from_table(table, part="nose")
    assert tracks.agents == ["ann", "bo"]
    assert np.argwhere(np.isnan(tracks.positions)).tolist() == [[5, 0, 0], [5, 0, 1]]


def long_table(**labels):
    return pd.DataFrame({**labels, "frame": FRAMES, "x": X, "y": Y})


def test_a_track_is_preferred_to_a_detections_id(saved):
    ids = RNG.permuted(AGENTS.reshape(N, 3), axis=1).ravel()
    table = ge.read_table(saved(long_table(id=ids, track=AGENTS)))
    assert "'track' to tell agents apart" in table.attrs["notes"][-1]
    assert_array_equal(from_table(table).positions, NOSES)


@pytest.mark.parametrize("column", ["keypoint", "who"])
def test_labels_may_mix_words_and_numbers(saved, column):
    path = saved(long_table(**{column: np.array(["0001", "0002", "nose"])[AGENTS]}))
    for agent in (None, column):
        assert from_table(ge.read_table(path, agent=agent)).agents == ["0001", "0002", "nose"]


def test_labels_that_differ_only_in_spelling_are_named():
    table = long_table(track=np.array(ANIMALS)[AGENTS])
    table.loc[0, "track"] = "Ann."
    assert "'Ann.' and 'ann' are spelled almost alike" in from_table(table).notes[-1]


def test_a_row_with_no_track_is_left_out(saved):
    table = long_table(track=np.array(ANIMALS)[AGENTS])
    read = ge.read_table(saved(pd.concat([table[:9], table[8:9].assign(track=None), table[9:]])))
    assert "no 'track' (1 in all), first at line 11" in read.attrs["notes"][0]
    assert_array_equal(from_table(read).positions, NOSES)


def test_a_track_that_splits_is_named_and_can_be_dropped(saved, command):
    table = long_table(TRACK_ID=AGENTS)
    path = saved(pd.concat([table, table.query("TRACK_ID == 1 and frame > 90").assign(x=5.5)]))
    assert "--drop-agents 1" in command(path)
    assert_array_equal(from_table(ge.read_table(path, drop_agents=1)).positions, NOSES[:, ::2])
    assert "There is no agent '7'" in command(path, "--drop-agents 7")


def test_swapped_identities_are_reported_wide_or_long(saved, command):
    swapped = NOSES.copy()
    swapped[60:100, :2] = NOSES[60:100, 1::-1]
    wide = pd.DataFrame(swapped[:, :2, 0], columns=["x_first", "x_second"])
    assert "places at row 60, 100," in " ".join(command(saved(wide))["notes"])
    table = long_table(id=AGENTS)
    assert not any("jump" in note for note in from_table(table).notes)
    table[["x", "y"]] = swapped.reshape(-1, 2)
    assert "places at frame 60, 100," in from_table(table).notes[-1]


def test_two_agents_that_cross_a_periodic_box_at_once_have_not_swapped(rng):
    positions = rng.normal(0, 0.2, (3000, 8, 1)).cumsum(axis=0) % 10
    table = ge.read_table(positions, axes="time,agent,coordinate")
    assert not any("jump" in note for note in from_table(table).notes)


def movebank(delays):
    seconds = 900 * FRAMES + delays
    return pd.DataFrame(
        {
            "event-id": np.arange(3 * N),
            "visible": np.where(np.arange(3 * N) == 31, "false", "true"),
            "timestamp": pd.Timestamp("2020-05-01") + pd.to_timedelta(seconds, "s"),
            "location-long": 10 + X / 1e4,
            "location-lat": 60 + Y / 1e4,
            "argos:lc": RNG.choice(list("0123AB"), 3 * N),
            "manually-marked-outlier": None,
            "sensor-type": "gps",
            "tag-local-identifier": 70 + AGENTS,
            "individual-local-identifier": np.array(ANIMALS)[AGENTS],
        }
    ).sort_values(["tag-local-identifier", "timestamp"])


def test_gps_fixes_go_on_one_schedule_and_into_kilometres(saved, command):
    table = movebank(RNG.integers(0, 60, 3 * N)).drop(index=62)
    tracks = from_table(ge.read_table(path := saved(pd.concat([table, table[-1:]]))))
    assert tracks.agents == ANIMALS
    assert "a step of 900 s" in " ".join(tracks.notes)
    assert np.argwhere(np.isnan(tracks.positions[..., 0])).tolist() == [[10, 1], [20, 2]]
    # At 60° north, a degree of longitude is half as long as one of latitude.
    moved = (NOSES[-1] - NOSES[0]) / 1e4 * [55.53, 111.2]
    assert_allclose(tracks.positions[-1] - tracks.positions[0], moved, 1e-3)
    assert command(path, SETH)["results"]


def test_collars_on_different_schedules_are_not_made_to_lead_each_other(saved, command):
    path = saved(movebank(300 * AGENTS))
    assert "no common schedule" in command(path, SETH)
    assert command(path, f"{SETH} --no-time")["results"]
