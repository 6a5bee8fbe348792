"""Enough of os.path to name a file. The model's folder is both the root and the current folder."""


def abspath(path: object) -> str:
    return path if isinstance(path, str) else path.__fspath__()


def join(path: object, *parts: object) -> str:
    path = abspath(path)
    for part in map(abspath, parts):
        path = part if path == "" or part.startswith("/") else path + "/" + part
    return path


def dirname(path: object) -> str:
    return abspath(path) + "/.."
