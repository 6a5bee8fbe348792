"""The heapq module. A heap's items lie as they would in CPython, unless some are equal."""

from intrinsics import counted, is_constant, select

# A heap up to this long is sifted without a branch, at constant indices, so it can stay in registers.
_SHORT = 15


def _rise(heap: list, i: int, item: object) -> None:
    while i > 0 and item < heap[(i - 1) >> 1]:
        heap[i] = heap[(i - 1) >> 1]
        i = (i - 1) >> 1
    heap[i] = item


def _sink(heap: list, i: int, item: object) -> None:
    n = len(heap)
    while 2 * i + 1 < n:
        left, right = heap[2 * i + 1], heap[min(2 * i + 2, n - 1)]
        is_left = (2 * i + 2 == n) or left < right
        child = select(is_left, left, right)
        if item < child:
            break
        heap[i] = child
        i = 2 * i + 2 - is_left
    heap[i] = item


def _is_short(heap: list, item: object) -> bool:
    if not isinstance(heap, list):
        raise TypeError("heap argument must be a list")
    return isinstance(item, (int, float)) and is_constant(len(heap)) and len(heap) <= _SHORT


def _order(heap: list, parent: int, child: int, swap: bool) -> None:
    a, b = heap[parent], heap[child]
    heap[parent], heap[child] = select(swap, b, a), select(swap, a, b)


def _sink_short(heap: list, first: int) -> None:
    """Only the parent that holds the sinking item can be out of order, so the others stay as they are."""
    n = len(heap)
    for i in range(first, n >> 1):
        left, right = 2 * i + 1, 2 * i + 2
        is_left = right == n or heap[left] < heap[right]
        _order(heap, i, left, is_left & (heap[left] < heap[i]))
        if right < n:
            _order(heap, i, right, (not is_left) & (heap[right] < heap[i]))


def heappush(heap: list, item: object) -> None:
    heap.append(item)
    i = len(heap) - 1
    if not _is_short(heap, item):
        _rise(heap, i, item)
        return
    for _ in counted((i + 1).bit_length() - 1):
        _order(heap, (i - 1) >> 1, i, heap[i] < heap[(i - 1) >> 1])
        i = (i - 1) >> 1


def heapreplace(heap: list, item: object) -> object:
    least = heap[0]
    if _is_short(heap, item):
        heap[0] = item
        _sink_short(heap, 0)
    else:
        _sink(heap, 0, item)
    return least


def heappop(heap: list) -> object:
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heappushpop(heap: list, item: object) -> object:
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapify(x: list) -> None:
    for i in reversed(range(len(x) >> 1)):
        if _is_short(x, x[i]):
            _sink_short(x, i)
        else:
            _sink(x, i, x[i])


def nsmallest(n: int, iterable: object, key: object = None) -> list:
    return sorted(iterable, key=key)[: max(n, 0)]


def nlargest(n: int, iterable: object, key: object = None) -> list:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]
