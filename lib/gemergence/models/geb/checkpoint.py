"""The saved form of a world: a NumPy ``.npz`` archive with a JSON header, and no pickle.

Every later release must read every format that has been released. To change what is stored,
raise FORMAT, keep reading the old ones, and add a fixture beside ``tests/reference/geb_v1.npz``.

Format 2 adds the ancestry and the muted nodes. A world with neither is still written in format 1,
so that earlier releases can open it.
"""

import io
import json
import zipfile
import zlib
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from gemergence.arguments import whole_number
from gemergence.models.geb import lives
from gemergence.models.geb.census import ROW
from gemergence.models.geb.genepool import GenePool
from gemergence.models.geb.parameters import ACTIONS, CELL, ONE, Parameters
from gemergence.models.geb.snapshots import Snapshot
from gemergence.models.geb.state import AGENT, COUNTERS, LIFE

KIND = "gemergence.geb"
FORMAT = 2
_AGENT_FIELDS = ("id", "actor", "mate", "born", "x", "y", "heading", "vetoes")
# What zipfile, zlib, json and NumPy raise on bytes that aren't what they should be
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_MALFORMED = (KeyError, IndexError, TypeError, ValueError)


class CheckpointError(ValueError):
    """The file isn't a Geb checkpoint that this release can open.

    Examples
    --------
    >>> from gemergence.models import geb
    >>> try:
    ...     geb.World.from_bytes(b"a shopping list")
    ... except geb.CheckpointError as error:
    ...     print(error)
    This data is damaged, or isn't a Geb checkpoint: File is not a zip file
    """


class Saved(NamedTuple):
    """All that a checkpoint holds."""

    seed: int
    parameters: Parameters
    snapshot: Snapshot
    history: np.ndarray


def pack(saved: Saved) -> bytes:
    clock, agents, genes, outputs, remembered, most_lives = saved.snapshot
    header = {"kind": KIND, "format": 1, "seed": saved.seed, "clock": clock}
    header["parameters"] = asdict(saved.parameters)
    arrays = {name: agents[name] for name in _AGENT_FIELDS}
    arrays |= {"actions": agents["actions"][:, : len(ACTIONS)], "outputs": outputs}
    arrays |= {"genotypes": genes.words, "lengths": genes.lengths, "history": saved.history}
    if most_lives or agents["muted"].any():
        header |= {"format": 2, "most_lives": most_lives}
        arrays |= {"muted": agents["muted"], "lives": remembered}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    archive = io.BytesIO()
    np.savez_compressed(archive, **arrays)  # type: ignore[arg-type]
    return archive.getvalue()


def unpack(data: bytes, name: str) -> Saved:
    """Read a checkpoint whole, or refuse it. ``name`` is for messages."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # Reading a member whole checks it against its CRC before anything parses it.
            members = {path: io.BytesIO(archive.read(path)) for path in archive.namelist()}
        arrays = {
            path.removesuffix(".npy"): np.lib.format.read_array(member, allow_pickle=False)
            for path, member in members.items()
        }
        header = json.loads(arrays["header"].tobytes())
        _require(header["kind"] == KIND, "header")
        if header["format"] in range(1, FORMAT + 1):
            return _read(header, arrays)
    except (*_UNREADABLE, *_MALFORMED) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise CheckpointError(f"{name} is damaged, or isn't a Geb checkpoint: {cause}") from error
    raise CheckpointError(
        f"{name} has format {header['format']}, and this release of gemergence reads up to "
        f"format {FORMAT}. Upgrade gemergence to open it."
    )


def _read(header: dict, arrays: dict[str, np.ndarray]) -> Saved:
    """The kernels don't check their indices, so every value that becomes one is checked here."""
    parameters = Parameters(**header["parameters"])
    clock = {name: whole_number(name, header["clock"][name], 0, 2**63 - 1) for name in COUNTERS}
    clock["random"] = whole_number("random", header["clock"]["random"], 0, 2**64 - 1)
    count, words, edge = len(arrays["id"]), arrays["genotypes"], parameters.size * CELL - 1
    _require(words.dtype.kind == "i" and words.ndim == 2 and len(words) == count, "genotypes")
    limits = {
        "x": (0, edge, ()),
        "y": (0, edge, ()),
        "heading": (0, 359, ()),
        "born": (0, clock["step"], ()),
        "lengths": (1, 64 * words.shape[1], ()),
        "actions": (0, ONE, (len(ACTIONS),)),
        "outputs": (0, ONE, (parameters.max_nodes,)),
    }
    for name, (low, high, shape) in limits.items():
        values = arrays[name]
        _require(values.dtype.kind == "i" and values.shape == (count, *shape), name)
        _require(bool(((low <= values) & (values <= high)).all()), name)
    cells = arrays["y"] // CELL * parameters.size + arrays["x"] // CELL
    _require(len(np.unique(cells)) == count, "positions")
    _require(arrays["history"].dtype == ROW and arrays["history"].ndim == 1, "history")

    agents = np.zeros(count, AGENT)
    for name in _AGENT_FIELDS:
        agents[name] = arrays[name]
    agents["actions"][:, : len(ACTIONS)] = arrays["actions"]
    genes = GenePool.from_words(words, arrays["lengths"])
    snapshot = Snapshot(clock, agents, genes, arrays["outputs"])
    if header["format"] == 2:
        _require(arrays["muted"].dtype.kind == "i" and arrays["muted"].shape == (count,), "muted")
        agents["muted"] = arrays["muted"]
        snapshot = _with_ancestry(snapshot, header["most_lives"], arrays["lives"], parameters)
    return Saved(whole_number("seed", header["seed"], 0), parameters, snapshot, arrays["history"])


def _with_ancestry(
    snapshot: Snapshot, limit: int, remembered: np.ndarray, parameters: Parameters
) -> Snapshot:
    if limit == 0:
        return snapshot
    limit = lives.checked_limit(limit, parameters)
    _require(remembered.dtype == LIFE and remembered.ndim == 1, "lives")
    _require(len(remembered) <= limit, "lives")
    living, next_id = snapshot.agents["id"], snapshot.clock["next_id"]
    _require(lives.is_whole(remembered, living, next_id, parameters.size**2), "lives")
    return snapshot._replace(lives=remembered, most_lives=limit)


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(f"impossible values in its {part}")
