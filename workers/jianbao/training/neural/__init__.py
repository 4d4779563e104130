"""Trains the neural engine. Needs the `train` extra."""
