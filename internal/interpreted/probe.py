"""Says what this interpreter is and has, without importing anything of a job's. The arguments are packages."""

import sys

sys.path = [path for path in sys.path if path.startswith("/")]  # not the node's working folder

import importlib.util  # noqa: E402 (the path comes first)
import os  # noqa: E402


def version(name: str) -> str:
    import importlib.metadata  # slow, and seldom needed

    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return importlib.metadata.version(importlib.metadata.packages_distributions()[name][0])


print("program", sys.executable)
print("version", "python", "{}.{}.{}".format(*sys.version_info))
for path in filter(os.path.exists, sys.path):
    print("library", path)
for prefix in sys.prefix, sys.base_prefix:
    for folder in "lib", "share", "ssl":
        print("read", os.path.join(prefix, folder))
for argument in sys.argv[1:]:
    name = argument.removesuffix("=")  # which asks for its version
    try:
        found = "-" if name == argument and "." not in name and importlib.util.find_spec(name) else version(name)
        print("version", name, found)
    except (ImportError, KeyError, ValueError):
        pass
