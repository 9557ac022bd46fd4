"""The model-free estimators' speed beside infomeasure, tigramite and pyinform, on one core."""

from functools import partial
from itertools import permutations

import joblib
import numpy as np

import gemergence as ge
from benchmarks import series
from benchmarks.timing import Row, best_times

LINKS = [(2000, 1, 5), (2000, 3, 5), (20_000, 1, 5), (20_000, 3, 5), (100_000, 1, 3)]
VARIABLES = 6
SURROGATES = 99


def _for_tigramite(data: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of the link from variable 0 to 1, and whether each is source, target or given."""
    lags = [own[order - lag : -lag] for own in data.T for lag in range(1, order + 1)]
    roles = [1] + [0] * order + [2] * (len(lags) - order)
    return np.array([data[order:, 1], *lags]), np.array(roles)


def _tigramite():
    from tigramite.independence_tests.cmiknn import CMIknn

    return CMIknn(knn=4, transform="standardize", workers=1, sig_samples=SURROGATES)


def one_link(samples: int, order: int, target: float) -> Row:
    import infomeasure

    data = series.ring(np.random.default_rng(0), samples, 2)
    histories = {"src_hist_len": order, "dest_hist_len": order}
    peers = {
        "tigramite": partial(_tigramite().get_dependence_measure, *_for_tigramite(data, order)),
        "infomeasure": partial(infomeasure.transfer_entropy, *data.T, approach="ksg", **histories),
    }
    ours = partial(ge.transfer_entropy, data, 0, 1, order=order, surrogates=0)
    for name, peer in peers.items() if samples <= 2000 else ():
        assert abs(peer() - ours().value) < 0.01, f"{name} measures something else."
    seconds, *theirs = best_times(ours, *peers.values(), budget=0.5)
    best, name = min(zip(theirs, peers, strict=True))
    return Row(f"One link: {samples:,} samples, order {order}", seconds, name, best, target)


def tested_matrix(samples: int = 1000) -> Row:
    """Only tigramite shuffles among neighbours too. Its links all cost the same, so one is timed.

    Ours also tests the six autonomies, and checks the order.
    """
    data, peer = series.ring(np.random.default_rng(0), samples, VARIABLES), _tigramite()
    columns = _for_tigramite(data, 1)

    def theirs() -> None:
        peer.get_shuffle_significance(*columns, peer.get_dependence_measure(*columns))

    seconds, one = best_times(partial(ge.transfer_entropy, data, order=1), theirs, budget=0.5)
    work = f"{VARIABLES} variables, {samples:,} samples, {SURROGATES} surrogates"
    return Row(work, seconds, "tigramite", one * VARIABLES * (VARIABLES - 1), 10)


def counted_matrices(samples: int = 1_000_000) -> list[Row]:
    """pyinform's loop takes each pair alone, which is less than our default does."""
    import pyinform

    bits = np.random.default_rng(0).integers(2, size=(VARIABLES, samples), dtype=np.int32)

    def theirs() -> None:
        for source, target in permutations(bits, 2):
            pyinform.transfer_entropy(source, target, k=1)

    ours = partial(ge.transfer_entropy, bits.T, order=1, surrogates=0)
    whole, pairs, loop = best_times(ours, partial(ours, conditional=False), theirs, budget=0.5)
    work = f"{VARIABLES} binary variables, {samples:,} samples"
    return [
        Row(work, whole, "a loop over pyinform", loop, 2),
        Row("The same, each pair alone", pairs, "a loop over pyinform", loop),
    ]


def rows() -> list[Row]:
    with joblib.parallel_config(n_jobs=1):
        return [*(one_link(*case) for case in LINKS), tested_matrix(), *counted_matrices()]
