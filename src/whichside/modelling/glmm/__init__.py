"""Mixed models from lme4 formulas, for binomial responses and for measurements.

`specification` turns a formula into matrices, `likelihood` finds their estimates, `inference` tests
them, and `results` names them. `default` chooses the formula that a design calls for.
"""

from whichside.modelling.glmm.fit import MixedFit
from whichside.modelling.glmm.fitting import fit_glmm, fit_lmm

__all__ = ["MixedFit", "fit_glmm", "fit_lmm"]
