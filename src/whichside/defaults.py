"""Defaults that every command and Python function shares."""

SEED = 2016
ALPHA = 0.05
