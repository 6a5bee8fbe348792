"""Network science: the largest component of an Erdos-Renyi graph, by union-find."""
from itertools import combinations


def sample(rng, n=40, mean_degree=1.5):
    parent = list(range(n))

    def find(v):
        while parent[v] != v:
            parent[v] = parent[parent[v]]
            v = parent[v]
        return v

    p = mean_degree / (n - 1)
    for u, v in combinations(range(n), 2):
        if rng.random() < p:
            parent[find(u)] = find(v)

    sizes = {}
    for v in range(n):
        root = find(v)
        sizes[root] = sizes.get(root, 0) + 1
    return {"largest": max(sizes.values()) / n, "components": len(sizes)}
