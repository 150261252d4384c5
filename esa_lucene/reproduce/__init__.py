"""Runs the experiments of Aggarwal et al. (2014), and reports them beside the paper's figures."""

from esa_lucene.reproduce.run import Reproduction, reproduce

__all__ = ["Reproduction", "reproduce"]
