"""Statistical physics: does site percolation on a square lattice span from top to bottom?"""
from collections import deque


def sample(rng, size=16, p=0.5927):
    is_open = rng.random((size, size)) < p
    frontier = deque((0, c) for c in range(size) if is_open[0, c])
    seen = set(frontier)
    while frontier:
        r, c = frontier.popleft()
        if r == size - 1:
            return True
        for dr, dc in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            nr, nc = r + dr, c + dc
            if 0 <= nr < size and 0 <= nc < size and is_open[nr, nc] and (nr, nc) not in seen:
                seen.add((nr, nc))
                frontier.append((nr, nc))
    return False
