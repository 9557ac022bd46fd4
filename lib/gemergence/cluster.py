"""Send sweeps, nulls and ensembles to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import joblib

from gemergence.runtime import remote

if TYPE_CHECKING:
    from distributed.deploy import Cluster


@contextmanager
def connect(scheduler: "str | Cluster") -> Iterator[None]:
    """Within this block, parallel work runs on a Dask cluster, with the same results.

    Work waits until the cluster has a worker. Every worker needs the same version of this package
    as the caller, but no shared disk.

    Parameters
    ----------
    scheduler : str or distributed.deploy.Cluster
        The scheduler's address, such as "tcp://127.0.0.1:8786", or a cluster object, such as
        dask-jobqueue's `SLURMCluster`.

    Returns
    -------
    context manager
        Leaving it closes the connection, and leaves the cluster running.

    Examples
    --------
    >>> from distributed import LocalCluster
    >>> from gemergence import batch, cluster
    >>> local = LocalCluster(n_workers=1, processes=False, dashboard_address=None)
    >>> with local, cluster.connect(local):
    ...     batch.run(lambda x: x * x, batch.grid(x=[1, 2, 3]))
    [1, 4, 9]
    """
    with remote.client_for(scheduler) as client, joblib.parallel_config("dask", client=client):
        yield
