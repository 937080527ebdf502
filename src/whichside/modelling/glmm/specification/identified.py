"""Whether a design can show the variances of its random effects."""

import numpy as np

from whichside.modelling.glmm.specification.columns import Floats
from whichside.modelling.glmm.specification.design import RandomTerm
from whichside.modelling.glmm.specification.rank import orthonormaliser

_MAX_CHECKED_ROWS = 20_000


def covariances_identified(terms: list[RandomTerm], trials: Floats) -> bool:
    """Whether every change of the covariances shows in some pair of responses from one group.

    A single 0/1 response cannot show a variance, so a trial is not paired with itself.
    """
    codes = terms[0].group.codes
    if len(terms) == 1 and len(terms[0].z) == 1:
        return bool(np.bincount(codes, trials * (terms[0].z[0] != 0)).max() > 1)
    changes = [orthonormaliser(term.z) for term in terms]
    if any(len(change) < change.shape[1] for change in changes):
        return False
    z = np.concatenate([change @ term.z for change, term in zip(changes, terms, strict=True)])
    owner = np.repeat(np.arange(len(terms)), [len(term.z) for term in terms])
    a, b = np.nonzero(np.triu(owner[:, None] == owner))
    weights = np.minimum(trials, 2)
    moments = np.array([[np.bincount(codes, weights * p * q) for q in z] for p in z])
    # The sum over pairs of rows i, j in a group of (z_i' E z_j)(z_i' F z_j), for unit E and F.
    pairs = np.tensordot(moments, moments, (2, 2))
    gram = (pairs[a[:, None], a, b[:, None], b] + pairs[a[:, None], b, b[:, None], a]) / 2
    scale = gram.diagonal().max()
    for first in range(0, len(codes), _MAX_CHECKED_ROWS):
        part = slice(first, first + _MAX_CHECKED_ROWS)
        own = z[a, part] * z[b, part]
        gram -= (own * weights[part]) @ own.T
    return bool(np.linalg.eigvalsh(gram)[0] > 1e-10 * scale)
