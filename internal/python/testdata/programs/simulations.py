"""The containers and classes of event-driven and agent-based models."""

import heapq
import itertools
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

import numpy as np


def events_by_name(rng):
    events, line, waits, busy = [(rng.exponential(), "arrival")], deque(), [], False
    while len(waits) < 12:
        now, kind = heapq.heappop(events)
        if kind == "arrival":
            line.append(now)
            heapq.heappush(events, (now + rng.exponential(), "arrival"))
        else:
            busy = False
        if line and not busy:
            busy = True
            waits.append(now - line.popleft())
            heapq.heappush(events, (now + rng.exponential(0.8), "departure"))
    return np.mean(waits), len(line)


@dataclass(order=True)
class Event:
    time: float
    action: object = field(compare=False)


class Clock:
    def __init__(self):
        self.now, self.events, self.ticks = 0.0, [], 0

    def schedule(self, delay, action):
        heapq.heappush(self.events, Event(self.now + delay, action))

    def run(self, until, rng):
        while self.events and self.now < until:
            event = heapq.heappop(self.events)
            self.now = event.time
            event.action(self, rng)


def tick(clock, rng):
    clock.ticks += 1
    clock.schedule(rng.exponential(), tick if rng.random() < 0.8 else split)


def split(clock, rng):
    for _ in range(2):
        clock.schedule(rng.exponential(3), tick)


def events_with_functions(rng):
    clock = Clock()
    clock.schedule(0, tick)
    clock.run(8, rng)
    return clock.ticks, len(clock.events)


class Person:
    def __init__(self, number):
        self.number, self.state, self.friends, self.infector = number, "well", [], None


def agents_on_a_network(rng):
    people = [Person(i) for i in range(40)]
    for a, b in itertools.combinations(people, 2):
        if rng.random() < 0.06:
            a.friends.append(b)
            b.friends.append(a)
    people[0].state = "ill"
    for _ in range(4):
        for person in [p for p in people if p.state == "ill"]:
            for friend in person.friends:
                if friend.state == "well":
                    friend.state, friend.infector = "ill", person
            person.state = "immune"
    states = Counter(p.state for p in people)
    return states["well"], states["ill"], sum(p.infector.number for p in people if p.infector is not None)


def a_graph_of_sets(rng):
    graph = defaultdict(set)
    for _ in range(30):
        a, b = rng.integers(20), rng.integers(20)
        graph[a].add(b)
        graph[b].add(a)
    distance, queue = {0: 0}, deque([0])
    while queue:
        node = queue.popleft()
        for other in sorted(graph[node] - set(distance)):
            distance[other] = distance[node] + 1
            queue.append(other)
    return max(distance.values()), len(distance), max(graph, key=lambda node: (len(graph[node]), node))


class Node:
    def __init__(self, key):
        self.key, self.left, self.right = key, None, None


def a_search_tree(rng):
    root, deepest = Node(0.5), 0
    for _ in range(25):
        key, node, depth = rng.random(), root, 1
        while (child := node.left if key < node.key else node.right) is not None:
            node, depth = child, depth + 1
        if key < node.key:
            node.left = Node(key)
        else:
            node.right = Node(key)
        deepest = max(deepest, depth)
    return deepest


class Particle:
    def __init__(self, rng):
        self.position, self.velocity = rng.random(2), rng.normal(size=2)

    def move(self, dt):
        self.position += dt * self.velocity
        self.velocity = np.where((self.position < 0) | (self.position > 1), -self.velocity, self.velocity)


def particles_with_arrays(rng):
    particles = [Particle(rng) for _ in range(6)]
    for _ in range(50):
        for particle in particles:
            particle.move(0.05)
    return sum(particle.position for particle in particles)


def short_lists_that_vary(rng):
    total = 0
    for _ in range(20):
        chosen = [(i, x) for i in range(6) if (x := rng.random()) < 0.5]
        alias = chosen
        if chosen and rng.random() < 0.5:
            alias[rng.integers(len(chosen))] = 9, 1
        for i, x in chosen:
            total += i * x
            if i == 2:
                chosen.append((7, 0.25))
        total += sum(i for i, _ in sorted(alias, reverse=True)[:2]) + ((9, 1) in chosen)
    return total


@dataclass(frozen=True)
class Ancestor:
    size: float
    parent: object = None


def a_linked_list(rng):
    last = None
    while rng.random() < 0.9:
        last = Ancestor(rng.random(), last)
    total = 0.0
    while last is not None:
        total, last = total / 2 + last.size, last.parent
    return total


class Parcel:
    def __init__(self, weight):
        self.weight = weight


def events_that_have_no_order(rng):
    by_time, by_count = [], []
    for i in range(6):
        heapq.heappush(by_time, (rng.random(), Parcel(i)))
        heapq.heappush(by_count, (rng.integers(2), i, {"weight": rng.random()}))
    return heapq.heappop(by_time)[1].weight, sorted(by_time)[1][1].weight, min(by_count)[2]["weight"]
