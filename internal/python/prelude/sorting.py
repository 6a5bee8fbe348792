"""Sorting and searching in buffers."""

from intrinsics import allocate_like, counted, load, proven, select, store, within, wrapping_add

# Up to this length, a fixed network of comparisons keeps the items in registers.
_NETWORK = 8
_MAX_LENGTH = 1 << 40


def merge_sort(items: object, n: int, less: object) -> None:
    """Sorts the first n slots stably. All samples go round its loops equally often, so lanes stay together."""
    if proven(n <= _NETWORK):
        for sweep in counted(n):
            for i in range(sweep % 2, n - 1, 2):
                a, b = load(items, i), load(items, i + 1)
                swap = less(b, a)
                store(items, i, select(swap, b, a))
                store(items, i + 1, select(swap, a, b))
        return
    spare = allocate_like(items, n)
    width = 1
    while width < n:
        _merge_runs(items, spare, n, within(width, 1, _MAX_LENGTH), less)
        _merge_runs(spare, items, n, 2 * within(width, 1, _MAX_LENGTH), less)
        width *= 4


def _merge_runs(source: object, target: object, n: int, width: int, less: object) -> None:
    for start in range(0, n, 2 * width):
        middle, end = min(start + width, n), min(start + 2 * width, n)
        left, right = start, middle
        for i in range(start, end):
            a, b = load(source, min(left, end - 1)), load(source, min(right, end - 1))
            take_right = (left >= middle) | (right < end) & less(b, a)
            store(target, i, select(take_right, b, a))
            left, right = wrapping_add(left, not take_right), wrapping_add(right, take_right)


def partition(items: object, n: int, k: int) -> None:
    """Puts the item of rank k at k, with none greater before it and none less after. There must be no NaN.

    This is Hoare's FIND.
    """
    low, high = 0, n - 1
    while low < high:
        pivot = load(items, k)
        i, j = low, high
        while i <= j:
            while load(items, i) < pivot:
                i = wrapping_add(i, 1)
            while pivot < load(items, j):
                j = wrapping_add(j, -1)
            if i <= j:
                a, b = load(items, i), load(items, j)
                store(items, i, b)
                store(items, j, a)
                i, j = wrapping_add(i, 1), wrapping_add(j, -1)
        low, high = select(j < k, i, low), select(k < i, j, high)


def first_not(n: int, before: object) -> int:
    """Returns the first i below n for which before(i) is false, or n, by bisection."""
    if n == 0:
        return 0
    first, span = 0, n
    while span > 1:
        half = span >> 1
        middle = wrapping_add(first, half)
        first, span = select(before(middle), middle, first), span - half
    return within(wrapping_add(first, before(first)), 0, n)
