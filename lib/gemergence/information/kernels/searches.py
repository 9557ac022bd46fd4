"""The two searches of a nearest-neighbour estimate: how far the k-th neighbour is, and how many
points lie within that distance.

Each comes in two forms. The first serves one cloud of points, and works on a whole leaf at once.
The second serves many *versions* of a cloud that differ only in their targets, as surrogates do. It
measures along the axes that they share just once, and then works on all the versions at once.

A point's *reach* is how far off another can be and still matter to it. Every search fills in
its answers for the leaves from `first` to `end`, so threads can share a tree.
"""

import numpy as np

from gemergence.arrays import Floats
from gemergence.information.kernels.tree import (
    FAR,
    Tree,
    Whole,
    filled,
    gap,
    inlined,
    leaf_size,
    measure,
    next_leaf,
    start_search,
    threadsafe,
)


@threadsafe
def find_radii(radii: Whole, tree: Tree, k: int, theiler: int, first: int, end: int) -> None:
    """Fill `radii` with the distance from each row to its k-th nearest neighbour."""
    distances = filled(tree.rows.shape[1], 0)
    for home in range(first, end):
        nearest = filled(k * len(distances), FAR).reshape(1, k, -1)
        reach, waiting = nearest[0, k - 1], start_search(tree)
        while waiting:
            leaf = next_leaf(tree, waiting, home, reach)
            for other in range(leaf_size(tree, leaf)):
                measure(distances, tree, home, leaf, other, theiler)
                _keep_nearest(nearest, 0, distances)
        for place in range(leaf_size(tree, home)):
            radii[tree.rows[home, place]] = reach[place]


@threadsafe
def count_within(
    counts: Whole, tree: Tree, radii: Whole, theiler: int, first: int, end: int
) -> None:
    """Fill `counts` with the number of points that are strictly within each row's radius."""
    distances = filled(tree.rows.shape[1], 0)
    reach, found = filled(len(distances), 0), filled(len(distances), 0)
    for home in range(first, end):
        for place in range(len(reach)):
            reach[place], found[place] = radii[tree.rows[home, place]], 0
        waiting = start_search(tree)
        while waiting:
            leaf = next_leaf(tree, waiting, home, reach)
            for other in range(leaf_size(tree, leaf)):
                measure(distances, tree, home, leaf, other, theiler)
                for place in range(len(distances)):
                    found[place] += distances[place] < reach[place]
        for place in range(leaf_size(tree, home)):
            counts[tree.rows[home, place]] = found[place]


@threadsafe
def find_radii_of_versions(
    radii: Whole, tree: Tree, targets: Whole, k: int, theiler: int, first: int, end: int
) -> None:
    """As `find_radii`, with each version's `targets` as further axes.

    `targets` is (row, axis, version), and `radii` is (row, version).
    """
    rows, n_versions = tree.rows, targets.shape[2]
    shared, distances = filled(rows.shape[1], 0), filled(n_versions, 0)
    for home in range(first, end):
        nearest = filled(len(shared) * k * n_versions, FAR).reshape(len(shared), k, -1)
        reach, waiting = filled(len(shared), FAR), start_search(tree)
        while waiting:
            leaf = next_leaf(tree, waiting, home, reach)
            for other in range(leaf_size(tree, leaf)):
                measure(shared, tree, home, leaf, other, theiler)
                for place in range(len(shared)):
                    if shared[place] < reach[place]:
                        pair = rows[home, place], rows[leaf, other]
                        _measure_versions(distances, targets, pair, shared[place])
                        _keep_nearest(nearest, place, distances)
            for place in range(len(shared)):
                reach[place] = _largest(nearest[place, k - 1])
        for place in range(leaf_size(tree, home)):
            for version in range(n_versions):
                radii[rows[home, place], version] = nearest[place, k - 1, version]


@threadsafe
def score_versions(
    scores: Floats,
    tree: Tree,
    targets: Whole,
    radii: Whole,
    digammas: Floats,
    theiler: int,
    first: int,
    end: int,
) -> None:
    """As `count_within`, with each version's `targets` as further axes. There may be none.

    To save memory, only the sum of `digammas[count]` is kept, in the (leaf, version) `scores`.
    """
    rows, n_versions = tree.rows, radii.shape[1]
    shared, distances = filled(rows.shape[1], 0), filled(n_versions, 0)
    reach = filled(len(shared), 0)
    for home in range(first, end):
        for place in range(len(shared)):
            reach[place] = _largest(radii[rows[home, place]])
        found, waiting = (
            filled(len(shared) * n_versions, 0).reshape(len(shared), -1),
            start_search(tree),
        )
        while waiting:
            leaf = next_leaf(tree, waiting, home, reach)
            for other in range(leaf_size(tree, leaf)):
                measure(shared, tree, home, leaf, other, theiler)
                for place in range(len(shared)):
                    if shared[place] < reach[place]:
                        pair = rows[home, place], rows[leaf, other]
                        _measure_versions(distances, targets, pair, shared[place])
                        for version in range(n_versions):
                            found[place, version] += distances[version] < radii[pair[0], version]
        for place in range(leaf_size(tree, home)):
            for version in range(n_versions):
                scores[home, version] += digammas[found[place, version]]


@inlined
def _measure_versions(
    distances: Whole, targets: Whole, pair: tuple[int, int], shared: np.int32
) -> None:
    """Fill in each version's distance between two rows, which is `shared` along the other axes."""
    one, other = pair
    for version in range(len(distances)):
        distances[version] = shared
    for axis in range(targets.shape[1]):
        for version in range(len(distances)):
            apart = gap(targets[one, axis, version], targets[other, axis, version])
            distances[version] = max(distances[version], apart)


@inlined
def _keep_nearest(nearest: Whole, which: int, distances: Whole) -> None:
    """Sort each distance into its own column of `nearest[which]`, whose largest then drops out."""
    for rank in range(nearest.shape[1]):
        for column in range(len(distances)):
            held, new = nearest[which, rank, column], distances[column]
            nearest[which, rank, column], distances[column] = min(held, new), max(held, new)


@inlined
def _largest(values: Whole) -> np.int32:
    largest = values[0]
    for place in range(len(values)):
        largest = max(largest, values[place])
    return largest
