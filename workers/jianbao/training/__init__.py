"""Makes the models from corpora."""
