"""Runs the experiments of Radinsky et al. (2011), and reports them beside the controls."""

from tsa.reproduce.run import reproduce

__all__ = ["reproduce"]
