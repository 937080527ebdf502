"""One model on one set of counts: its density, and a quadrature rule that is accurate for it."""

from dataclasses import dataclass, replace

import numpy as np

from whichside.modelling.mixing import kernel
from whichside.modelling.mixing.counts import Counts, Floats, Ints
from whichside.modelling.mixing.models import Model
from whichside.modelling.mixing.quadrature import Rule
from whichside.modelling.mixing.ties import alpha_index

# How much quadrature may change the log-likelihood of the data, averaged over draws without
# regard to sign. No posterior probability then moves by more than about this.
QUADRATURE_TOLERANCE = 0.01
CROWDING_ALPHAS = (7, 60)  # past each, the nodes of beta crowd more closely towards 0
# Alpha grows exponentially, at these rates, far from the middle of the sampler's coordinate. That
# draws in the long tails of a wide prior. A unanimous cell has only its prior on one side.
STRAIGHT, BENT, UNANIMOUS = 0.01, 1 / 3, 0.5


@dataclass(frozen=True)
class Density:
    """Participants with the same counts share a pattern, which is weighed only once.

    A row of `cells` shapes one alpha's coordinate: the observed log odds, their precision, and the
    rates at which it bends upwards and downwards.
    """

    model: Model
    cells: Floats
    alpha_of_cell: Ints
    patterns: Floats  # a column holds the hits under each alpha, then the misses
    sizes: Floats  # participants with each pattern
    pattern_of: Ints  # by participant
    rule: Rule

    @property
    def n_alphas(self) -> int:
        return len(self.cells)

    @property
    def sampled(self) -> list[bool]:
        """Which of the population's parameters this model has."""
        model = self.model
        rest = [not model.own_beta, not model.own_theta, model.hierarchical]
        return [True] * self.n_alphas + rest

    @property
    def n_coordinates(self) -> int:
        return sum(self.sampled)

    @property
    def has_unanimous_cell(self) -> bool:
        return not (self.patterns @ self.sizes).all()

    @property
    def pooled(self) -> Floats:
        """Hits and misses summed over the participants who have each pattern, in rows."""
        return np.ascontiguousarray((self.patterns * self.sizes).T)

    @property
    def parts(self) -> tuple[Floats, ...]:
        """What `kernel.pack` takes. The last are the nodes."""
        model = self.model
        precisions = [model.alpha_sd**-2, (model.cauchy_scale or np.inf) ** -2]
        form = [model.own_beta, model.own_theta, *precisions, *(model.precision_prior or (0, 0))]
        return np.array(form), self.cells, self.patterns, self.sizes, self.pooled, self.rule.nodes

    def log_likelihood(self, values: Floats, rule: Rule | None = None) -> Floats:
        """Return each pattern's log-likelihood under each row of population parameters."""
        data = kernel.pack(*self.parts[:-1], (rule or self.rule).nodes)
        return np.array([kernel.weigh(data, row)[0] for row in values])

    def without(self, pattern: int) -> "Density":
        """Leave out one participant who has this pattern."""
        sizes = self.sizes - (np.arange(len(self.sizes)) == pattern)
        return replace(self, sizes=sizes, cells=_cells(self.model, self.patterns @ sizes))

    def quadrature_error(self, values: Floats) -> float:
        """Measure the rule against a much finer one, at these rows of parameters."""
        return self._gaps(values, self.rule, self.rule.finer(2, 2))[0]

    def suited_to(self, values: Floats, tolerance: float) -> "Density":
        """Take the smallest rule that meets the tolerance at these parameters."""
        largest = np.abs(values[:, : self.n_alphas]).max(axis=1).mean()
        crowding = 1 + int(np.searchsorted(CROWDING_ALPHAS, largest))
        rule = replace(_first_rule(self.model), crowding=crowding)
        while True:
            in_beta, in_theta = self._gaps(values, rule, rule.finer(2, 1), rule.finer(1, 2))
            finer = rule.finer(1.15, 1) if in_beta > in_theta else rule.finer(1, 1.25)
            if in_beta + in_theta <= tolerance or finer.too_fine:
                return replace(self, rule=rule)
            rule = finer

    def _gaps(self, values: Floats, rule: Rule, *finer: Rule) -> list[float]:
        totals = {each: self.log_likelihood(values, each) @ self.sizes for each in {rule, *finer}}
        return [float(np.abs(totals[rule] - totals[each]).mean()) for each in finer]


def density_of(counts: Counts, model: Model) -> Density:
    """Its rule is a guess that is good enough to find the posterior's peaks."""
    alpha_of_cell = np.array(alpha_index(model.ties, counts.cells))
    tied = np.eye(alpha_of_cell.max() + 1)[alpha_of_cell]
    responses = np.hstack([counts.hits @ tied, counts.misses @ tied])
    patterns, pattern_of, sizes = np.unique(
        responses, axis=0, return_inverse=True, return_counts=True
    )
    # A participant's posterior narrows with the root of their number of responses, and so does
    # the spacing of nodes with the order in beta and with the root of the order in theta.
    most = counts.trials.sum(axis=1).max()
    rule = replace(_first_rule(model).finer(2 + np.sqrt(most) / 3, 1.5 + most / 8), crowding=2)
    cells, patterns = _cells(model, responses.sum(axis=0)), np.ascontiguousarray(patterns.T)
    return Density(model, cells, alpha_of_cell, patterns, sizes.astype(float), pattern_of, rule)


def _cells(model: Model, responses: Floats) -> Floats:
    hits, misses = responses.reshape(2, -1)
    on, off = hits + 0.5, misses + 0.5  # finite in a unanimous cell
    usual = BENT if model.own_beta or model.cauchy_scale else STRAIGHT
    open_ended = usual if model.own_beta else UNANIMOUS
    rise, fall = (np.where(against == 0, open_ended, usual) for against in (misses, hits))
    return np.column_stack([np.log(on / off), on * off / (on + off), rise, fall])


def _first_rule(model: Model) -> Rule:
    return Rule(5 * model.own_beta, 4 * model.own_theta)
