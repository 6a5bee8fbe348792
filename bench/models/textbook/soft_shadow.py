"""Computer graphics: ambient occlusion of a floor under three spheres."""
import math


class Vec:
    def __init__(self, x, y, z):
        self.x, self.y, self.z = x, y, z

    def __sub__(self, other):
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def dot(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z


class Sphere:
    def __init__(self, centre, radius):
        self.centre = centre
        self.radius = radius

    def hit(self, origin, direction):
        to_centre = self.centre - origin
        along = to_centre.dot(direction)
        return along > 0 and to_centre.dot(to_centre) - along**2 < self.radius**2


SCENE = [Sphere(Vec(0, 0, 1), 1.0), Sphere(Vec(1.5, 1, 0.5), 0.5), Sphere(Vec(-1, 1.5, 0.7), 0.7)]


def cosine_direction(rng):
    r, phi = math.sqrt(rng.random()), math.tau * rng.random()
    return Vec(r * math.cos(phi), r * math.sin(phi), math.sqrt(1 - r * r))


def sample(rng, rays=16):
    point = Vec(rng.uniform(-2, 2), rng.uniform(-2, 2), 0.0)
    lit = 0
    for _ in range(rays):
        direction = cosine_direction(rng)
        if not any(sphere.hit(point, direction) for sphere in SCENE):
            lit += 1
    return lit / rays
