"""The energy at which charges on a sphere settle from a random start. The result's min is the lowest found."""

import math

import numpy as np


def sample(rng, charges=12, tolerance=1e-6, max_moves=2000):
    """Descends along the forces, by the step lengths of Barzilai and Borwein (1988), until they vanish."""
    points = rng.standard_normal((charges, 3))
    forces, last_forces = np.zeros((charges, 3)), np.zeros((charges, 3))
    step = 0.0
    for _ in range(max_moves):
        energy = energy_and_forces(points, forces)
        size = overlap = change = 0.0
        for i in range(charges):
            for axis in range(3):
                force, last = forces[i, axis], last_forces[i, axis]
                size += force**2
                overlap += last * (last - force)
                change += (last - force) ** 2
        if size < tolerance**2:
            break
        # Where the energy curves downward, or the forces are huge, move by a fixed distance.
        longest = 0.3 / math.sqrt(size)
        step = min(step * overlap / change, longest) if overlap > 0 else longest
        for i in range(charges):
            for axis in range(3):
                points[i, axis] += step * forces[i, axis]
                last_forces[i, axis] = forces[i, axis]
    return energy


def energy_and_forces(points, forces):
    """Puts the points on the sphere, sets the forces along it, and returns the sum of 1 / distance over pairs."""
    for i in range(len(points)):
        radius = math.sqrt(points[i, 0] ** 2 + points[i, 1] ** 2 + points[i, 2] ** 2)
        for axis in range(3):
            points[i, axis] /= radius
            forces[i, axis] = 0.0
    energy = 0.0
    for i in range(len(points)):
        for j in range(i):
            gap = (points[i, 0] - points[j, 0], points[i, 1] - points[j, 1], points[i, 2] - points[j, 2])
            inverse = 1 / math.sqrt(gap[0] ** 2 + gap[1] ** 2 + gap[2] ** 2)
            energy += inverse
            for axis in range(3):
                forces[i, axis] += gap[axis] * inverse**3
                forces[j, axis] -= gap[axis] * inverse**3
    for i in range(len(points)):
        outward = forces[i, 0] * points[i, 0] + forces[i, 1] * points[i, 1] + forces[i, 2] * points[i, 2]
        for axis in range(3):
            forces[i, axis] -= outward * points[i, axis]
    return energy
