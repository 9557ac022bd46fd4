"""A k-d tree, which halves a cloud of points again and again so that near points are found fast.

Coordinates are 32-bit whole numbers, of which a processor compares up to 16 at once. The distance
between two points is their largest difference along any axis (the *maximum norm*).
"""

from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gemergence.arrays import Ints
from gemergence.jit import kernel
from gemergence.runtime.blocks import aligned

Whole: TypeAlias = NDArray[np.int32]

LEAF = 64  # A leaf holds this many points, and they all look for their neighbours together.
FAR = 2**31 - 1  # This is further than any two points are apart.

threadsafe = partial(kernel, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
inlined = threadsafe(forceinline=True)


class Tree(NamedTuple):
    """Points sorted into leaves. Node 1 is the root, and node n has children 2n and 2n + 1."""

    points: Whole  # (leaf, axis, place). The last leaf is filled up with copies of its last point.
    times: Whole  # (leaf, place)
    rows: Ints  # (leaf, place): where each point was before sorting.
    boxes: Whole  # (node, axis, 2): the least and the greatest coordinate under each node.
    n_points: int


@threadsafe
def filled(size: int, value: int) -> Whole:
    """An array that starts on a cache line, which makes the searches' short loops twice as fast."""
    array = aligned(1, size // 2 + 1)[0].view(np.int32)[:size]
    for place in range(size):
        array[place] = value
    return array


def tree_of(points: Whole, times: Whole) -> Tree:
    """The tree of some (axis, row) points, each of which was recorded at one of the `times`."""
    order, boxes = halved(points, LEAF)
    rows = np.concatenate([order, order[-1:].repeat(-len(order) % LEAF)]).reshape(-1, LEAF)
    leaves = filled(rows.size * len(points), 0).reshape(len(rows), len(points), LEAF)
    leaves[:] = points.take(rows, axis=1).swapaxes(0, 1)
    return Tree(leaves, times[rows], rows, boxes, len(order))


@threadsafe
def halved(points: Whole, size: int) -> tuple[Ints, Whole]:
    """An order of the points in which each run of `size` lies close together, and the nodes' boxes.

    Each node is cut in two across the axis along which it is widest.
    """
    n_axes, n = points.shape
    n_leaves = -(-n // size)
    order, keys = np.arange(n), np.empty(n, np.int64)
    boxes = np.empty((4 * n_leaves, n_axes, 2), np.int32)
    waiting = [(1, 0, n_leaves)]
    while waiting:
        node, first, end = waiting.pop()
        start, stop, widest, width = first * size, min(end * size, n), 0, -1
        for axis in range(n_axes):
            low = high = points[axis, order[start]]
            for place in range(start, stop):
                value = points[axis, order[place]]
                low, high = min(low, value), max(high, value)
            boxes[node, axis, 0], boxes[node, axis, 1] = low, high
            if high - low > width:
                widest, width = axis, high - low
        if end - first > 1:
            middle = (first + end) // 2
            for place in range(start, stop):  # A key holds a coordinate, and below it the row.
                keys[place] = (np.int64(points[widest, order[place]]) << 32) + order[place]
            _partition(keys, start, middle * size, stop)
            for place in range(start, stop):
                order[place] = keys[place] & (2**32 - 1)
            waiting.append((2 * node, first, middle))
            waiting.append((2 * node + 1, middle, end))
    return order, boxes


@inlined
def _partition(keys: NDArray[np.int64], start: int, cut: int, stop: int) -> None:
    """Move the smallest of the keys from `start` to `stop` before `cut`, by quickselect."""
    while stop - start > 1:
        # A scrambled choice of pivot is as good for sorted or periodic series as for any other.
        chosen = start + (stop * 40503 + start * 30011) % 1000003 * (stop - start) // 1000003
        pivot, smaller = keys[chosen], start
        keys[chosen] = keys[stop - 1]
        for place in range(start, stop - 1):  # Swapping every time is faster than a branch.
            key = keys[place]
            keys[place], keys[smaller] = keys[smaller], key
            smaller += key < pivot
        keys[stop - 1], keys[smaller] = keys[smaller], pivot
        if smaller < cut:
            start = smaller + 1
        else:
            stop = smaller


@inlined
def start_search(tree: Tree) -> list[tuple[int, int, int]]:
    """The nodes that a search has yet to look at, each with its first leaf and its end."""
    return [(1, 0, len(tree.points))]


@threadsafe
def next_leaf(tree: Tree, waiting: list[tuple[int, int, int]], home: int, reach: Whole) -> int:
    """The next leaf that is within `reach` of any point of the leaf `home`, or else an empty one.

    Each point has its own reach, which may shrink between calls. Near leaves come first.
    """
    points, boxes, gaps = tree.points, tree.boxes, filled(len(reach), 0)
    while waiting:
        node, first, end = waiting.pop()
        for place in range(len(gaps)):
            gaps[place] = 0
        for axis in range(points.shape[1]):
            low, high = boxes[node, axis, 0], boxes[node, axis, 1]
            for place in range(len(gaps)):
                value = points[home, axis, place]
                gaps[place] = max(gaps[place], np.int32(low - value), np.int32(value - high))
        is_near = False
        for place in range(len(gaps)):
            is_near |= gaps[place] < reach[place]
        if is_near and end - first == 1:
            return first
        if is_near:
            middle = (first + end) // 2
            left, right = (2 * node, first, middle), (2 * node + 1, middle, end)
            waiting.append(right if home < middle else left)
            waiting.append(left if home < middle else right)
    return len(points)


@inlined
def leaf_size(tree: Tree, leaf: int) -> int:
    """How many points a leaf holds, without the copies that fill up the last. Past it, none."""
    return max(min(LEAF, tree.n_points - leaf * LEAF), 0)


@inlined
def gap(one: np.int32, other: np.int32) -> np.int32:
    """The distance between two coordinates. The casts keep numba from widening it to 64 bits."""
    return np.int32(abs(np.int32(one - other)))


@inlined
def measure(distances: Whole, tree: Tree, home: int, leaf: int, other: int, theiler: int) -> None:
    """Fill in the distance from each point of the leaf `home` to point `other` of `leaf`.

    Points that are at most `theiler` apart in time, as a point is from itself, count as far apart.
    """
    points, times, last = tree.points, tree.times, tree.points.shape[1] - 1
    # Taking the axes two at a time halves the passes. With an odd number, the last goes twice.
    second = min(1, last)
    x, y = points[leaf, 0, other], points[leaf, second, other]
    for place in range(len(distances)):
        distances[place] = max(gap(points[home, 0, place], x), gap(points[home, second, place], y))
    for axis in range(2, last + 1, 2):
        second = min(axis + 1, last)
        x, y = points[leaf, axis, other], points[leaf, second, other]
        for place in range(len(distances)):
            apart = max(gap(points[home, axis, place], x), gap(points[home, second, place], y))
            distances[place] = max(distances[place], apart)
    if theiler or leaf == home:
        time, window = times[leaf, other], np.int32(theiler)
        for place in range(len(distances)):
            distances[place] = FAR if gap(times[home, place], time) <= window else distances[place]
