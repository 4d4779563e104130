"""Measures models on a corpus, and runs the experiments of both papers."""
