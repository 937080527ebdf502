"""From estimates to tests and intervals: which sums of coefficients to test, and three ways how."""
