"""What a study is given."""


def runner(stage: object) -> object:
    def run(
        function: object, /, samples: int, *, keep: bool = False, stream: int | None = None, **params: object
    ) -> object:
        return stage(function, samples, keep, stream, params)

    return run
