"""Giving memory back at the end of a loop's pass."""

from intrinsics import allocate, counted, load, seldom_counted, select, store, wrapping_add

# Memory is compacted once it is this many times what is in use, so that moving costs little overall.
_SLACK = 4


def compact(memory: object, start: int, before: int, top: int, blocks: tuple) -> tuple:
    """Moves down the blocks, each an address and a size, that lie above start.

    Returns the new top of the memory and then the blocks' addresses.
    """
    in_use, addresses = 0, ()
    for address, _ in blocks:
        addresses += (address,)
    if top == before:
        return (top,) + addresses
    for address, size in blocks:
        in_use += select(address >= start, size, 0)
    if top - start <= _SLACK * in_use:
        return (top,) + addresses
    spare, end, addresses = allocate(in_use, int), 0, ()
    for address, size in blocks:
        seen = address < start
        moved = address
        for i in counted(len(addresses)):
            same = blocks[i][0] == address and blocks[i][1] == size
            moved, seen = select(same, addresses[i], moved), seen | same
        if not seen:
            _copy(spare, end, memory, address, size)
            moved, end = start + end, end + size
        addresses += (moved,)
    _copy(memory, start, spare, 0, end)
    return (start + end,) + addresses


def _copy(to: object, at: int, source: object, start: int, size: int) -> None:
    for i in seldom_counted(size):
        store(to, wrapping_add(at, i), load(source, wrapping_add(start, i)))
