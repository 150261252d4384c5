"""Runs the experiments of the TSA slides, and reports them beside the controls."""

from tsa.reproduce.run import reproduce

__all__ = ["reproduce"]
