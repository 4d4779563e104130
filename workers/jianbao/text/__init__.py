"""Spoken characters, marks, numbers, scripts and syllables."""
