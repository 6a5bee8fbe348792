"""Runs a model in CPython, as a worker. The node puts this package in the worker's folder."""
