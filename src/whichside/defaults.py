"""Defaults that every command and Python function shares."""

SEED = 2016
ALPHA = 0.05
CHANCE = 0.5  # of a response to one of two sides

# Work is shared out between processes, where more threads only spin. NumPy reads these once.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
