"""Political science: how often an impartial electorate has no Condorcet winner."""


def sample(rng, voters=25, candidates=4):
    ballots = [list(rng.permutation(candidates)) for _ in range(voters)]

    def beats(a, b):
        return sum(ballot.index(a) < ballot.index(b) for ballot in ballots) > voters / 2

    return not any(all(beats(a, b) for b in range(candidates) if b != a) for a in range(candidates))
