"""A lab's analysis plan: `reading` checks ``analysis.toml``, and `defaults` writes the first."""
