"""The part of os that a model can use."""

import os_path as path  # noqa: F401
