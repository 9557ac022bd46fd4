"""The neuron: section 3.1 of Channon and Damper's paper, after Cliff, Harvey and Husbands."""

from collections.abc import Sequence

from gemergence.reference.geb.development import Network

ONE = 1024  # Signals are whole numbers, and this stands for 1.0.


def update_neurons(
    network: Network, noise: Sequence[int], slope: int = 512, veto_threshold: int = 500
) -> None:
    """Update all of a network's neurons at once, from the outputs that they had before.

    A neuron has two outputs. The excitatory one rises with its excitation, from 0 to `ONE`. The
    inhibitory one, its *veto*, is on or off, and silences the excitatory output of its targets.

    Parameters
    ----------
    network : Network
        Changed in place. All its links have a weight of one.
    noise : sequence of int
        What is added to each node's excitation. Geb draws it from -599 to 599.
    slope : int
        The output for each `ONE` of excitation.
    veto_threshold : int
        The excitation, before noise, that turns a neuron's veto on.

    Examples
    --------
    A signal passes from the input to the output, and is halved at each node.

    >>> from gemergence.reference import geb
    >>> network = geb.Network()
    >>> network.nodes[2].sensed = 1600
    >>> for _ in range(3):
    ...     geb.update_neurons(network, noise=[0, 0, 0])
    ...     print([node.output for node in network.nodes])
    [0, 0, 800]
    [0, 400, 800]
    [200, 400, 800]
    """
    excitation = {node: node.sensed for node in network.nodes}
    silenced = set()
    for source, target, excites in network.links:
        if excites:
            excitation[target] += source.output
        elif source.veto:
            silenced.add(target)

    for node, own_noise in zip(network.nodes, noise, strict=True):
        output = min(ONE, max(0, excitation[node] + own_noise) * slope // ONE)
        node.output = 0 if node in silenced else output
        node.veto = excitation[node] >= veto_threshold
