"""Sorting and searching in buffers."""

from intrinsics import allocate_like, counted, load, proven, select, shift_left, store, within, wrapping_add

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


def merge_exchange(n: int, order: object) -> None:
    """Calls order(i, j), with i < j, for the pairs of a network that sorts n items.

    This is Batcher's, as in Knuth's algorithm 5.2.2M. It makes more comparisons than merging does, but they do not
    depend on each other or on the items, so all lanes use the same addresses.
    """
    levels = max(n - 1, 0).bit_length()
    for level in counted(levels):
        shift = levels - 1 - level
        p = shift_left(1, shift)
        for stage in counted(level + 1):
            distance = select(stage == 0, p, shift_left(1, levels - stage) - p)
            first, end = select(stage == 0, 0, p), n - distance
            # The pairs start at each i below end for which i & p == first.
            pairs = shift_left(end >> (shift + 1), shift) + min(max((end & (2 * p - 1)) - first, 0), p)
            for k in counted(within(pairs, 0, n)):
                i = wrapping_add(wrapping_add(k, k & -p), first)
                order(i, wrapping_add(i, distance))


def partition(items: object, n: int, k: int) -> None:
    """Puts the item of rank k at k, with none greater before it and none less after. There must be no NaN."""
    low, end = 0, n
    while end - low > 1:
        a, b, c = load(items, low), load(items, (low + end) >> 1), load(items, end - 1)
        pivot = max(min(a, b), min(max(a, b), c))
        middle = _move_forward(items, low, end, lambda x, pivot=pivot: x < pivot)
        if middle == low:
            middle = _move_forward(items, low, end, lambda x, pivot=pivot: x <= pivot)
            if k < middle:
                return
        low, end = select(k < middle, low, middle), select(k < middle, middle, end)


def _move_forward(items: object, low: int, end: int, chosen: object) -> int:
    """Moves the chosen items of a range to its front, without a branch, and returns where they end."""
    middle = low
    for i in counted(within(end - low, 0, _MAX_LENGTH)):
        x = load(items, wrapping_add(low, i))
        store(items, wrapping_add(low, i), load(items, middle))
        store(items, middle, x)
        middle = wrapping_add(middle, chosen(x))
    return middle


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
