"""Linear algebra for H = I + A W A', the curvature in the random effects.

One grouping factor is the parent. Its effects, and those of every factor nested in it, form one
small block for each of its levels. The effects of the other factors form a dense border, which
is all that is left to factorise once the blocks are eliminated.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from whichside.errors import ModelError
from whichside.modelling.glmm.specification.columns import Floats, Ints

MAX_STORED_CELLS = 60_000_000  # 480 MB, of which a fit holds a few copies


@dataclass(frozen=True, eq=False)
class Grouping:
    """One random term: each row's level, and the number of effects that a level has."""

    codes: Ints
    n_levels: int
    width: int


class _Plan:
    """Where each term's effects go for one choice of parent."""

    def __init__(self, parent: Grouping, terms: Sequence[Grouping]) -> None:
        self.n_blocks, self.block_size, self.border_size = parent.n_levels, 0, 0
        self.places: list[tuple[Ints | None, Ints]] = []  # each level's block and first slot
        for term in terms:
            block = np.zeros(term.n_levels, np.intp)
            block[term.codes] = parent.codes
            if (block[term.codes] == parent.codes).all():
                order = np.argsort(block, kind="stable")
                rank = np.empty_like(block)
                rank[order] = np.arange(len(block)) - np.searchsorted(block[order], block[order])
                self.places.append((block, self.block_size + rank * term.width))
                self.block_size += (int(rank.max()) + 1) * term.width
            else:
                self.places.append((None, self.border_size + np.arange(len(block)) * term.width))
                self.border_size += term.n_levels * term.width

    @property
    def operations(self) -> int:
        blocks = self.n_blocks * self.block_size * (self.block_size + self.border_size) ** 2
        return blocks + self.border_size**3


class Layout:
    """The places of the random effects in one vector, and of H's entries in another.

    `slots[t]` has shape (levels, width). `index[a, i]` is the effect that column a has in row i.
    """

    def __init__(self, terms: Sequence[Grouping]) -> None:
        parents = {id(term.codes): term for term in terms}.values()
        plan = min((_Plan(parent, terms) for parent in parents), key=lambda plan: plan.operations)
        self.n_blocks, self.block_size = plan.n_blocks, plan.block_size
        self.border_size = plan.border_size
        self.block_identity = np.eye(self.block_size)
        self.in_blocks = self.n_blocks * self.block_size
        self.size = self.in_blocks + self.border_size
        self.cross_start = self.in_blocks * self.block_size
        self.border_start = self.cross_start + self.in_blocks * self.border_size
        self.n_cells = self.border_start + self.border_size**2
        _check_size(terms, self.n_cells)
        self.slots = [
            (first + (self.in_blocks if block is None else block * self.block_size))[:, None]
            + np.arange(term.width)
            for term, (block, first) in zip(terms, plan.places, strict=True)
        ]
        self.index = np.concatenate(
            [
                slots.T.take(term.codes, axis=1)
                for slots, term in zip(self.slots, terms, strict=True)
            ]
        )
        self.cells = np.stack([self._cells(column) for column in self.index])

    def _cells(self, column: Ints) -> Ints:
        """Return where H stores the entries between one column's effects and every column's."""
        low, high = np.minimum(column, self.index), np.maximum(column, self.index)
        in_block = column * self.block_size + self.index % self.block_size
        if not self.border_size:
            return in_block
        border = self.cross_start - self.in_blocks
        border += np.where(
            low < self.in_blocks,
            low * self.border_size + high,
            column * self.border_size + self.index,
        )
        return np.where(high < self.in_blocks, in_block, border)

    def total(self, values: Floats) -> Floats:
        """Add up values of the shape of `index` for each effect."""
        return np.bincount(self.index.ravel(), values.ravel(), self.size).astype(float, copy=False)

    def totals(self, loadings: Floats, rows: Floats) -> Floats:
        """Return a column of totals for each of `rows` times the loadings."""
        totals = np.empty((self.size, len(rows)))
        for at, row in enumerate(rows):
            totals[:, at] = self.total(loadings * row)
        return totals

    def products(self, left: Floats, right: Floats) -> Floats:
        """Add up each row's outer product, in the cells of H."""
        return np.bincount(self.cells.ravel(), (left[:, None] * right).ravel(), self.n_cells)

    def blocks(self, cells: Floats) -> Floats:
        return cells[: self.cross_start].reshape(-1, self.block_size, self.block_size)

    def border(self, cells: Floats) -> tuple[Floats, Floats]:
        """Return the entries from the blocks to the border, and those within it."""
        size = self.border_size
        cross = cells[self.cross_start : self.border_start] / 2  # both triangles were added there
        return (
            cross.reshape(self.n_blocks, self.block_size, size),
            cells[self.border_start :].reshape(size, size),
        )


class Curvature:
    """H, ready to be solved with and inverted where the rows touch it."""

    def __init__(self, layout: Layout, loadings: Floats, weights: Floats) -> None:
        self.layout = layout
        size, border = layout.block_size, layout.border_size
        cells = layout.products(loadings * weights, loadings)
        self.blocks = layout.blocks(cells) + layout.block_identity
        self.block_inverses = 1 / self.blocks if size == 1 else np.linalg.inv(self.blocks)
        if border:
            cross, self.schur = layout.border(cells)
            solved = self.block_inverses * cross if size == 1 else self.block_inverses @ cross
            self.solved = solved.reshape(-1, border)
            self.schur -= cross.reshape(-1, border).T @ self.solved
            self.schur.ravel()[:: border + 1] += 1
            self.schur_inverse = np.linalg.inv(self.schur)

    def solve(self, right: Floats) -> Floats:
        layout = self.layout
        inner = right[: layout.in_blocks]
        if layout.block_size == 1:
            result = self.block_inverses.ravel() * inner
        else:
            result = (self.block_inverses @ inner.reshape(layout.n_blocks, -1, 1)).ravel()
        if not layout.border_size:
            return result
        border = self.schur_inverse @ (right[layout.in_blocks :] - inner @ self.solved)
        return np.concatenate([result - self.solved @ border, border])

    def solve_each(self, columns: Floats) -> Floats:
        layout, inner = self.layout, columns[: self.layout.in_blocks]
        shape = (layout.n_blocks, layout.block_size, columns.shape[1])
        result = (self.block_inverses @ inner.reshape(shape)).reshape(inner.shape)
        if not layout.border_size:
            return result
        border = self.schur_inverse @ (columns[layout.in_blocks :] - self.solved.T @ inner)
        return np.concatenate([result - self.solved @ border, border])

    def spread(self, normal: Floats) -> Floats:
        """Turn columns of standard normal numbers into draws whose covariance is H's inverse."""
        layout = self.layout
        by_block = normal[: layout.in_blocks].reshape(layout.n_blocks, layout.block_size, -1)
        inner = (np.linalg.cholesky(self.block_inverses) @ by_block).reshape(layout.in_blocks, -1)
        if not layout.border_size:
            return inner
        border = np.linalg.cholesky(self.schur_inverse) @ normal[layout.in_blocks :]
        return np.concatenate([inner - self.solved @ border, border])

    def log_determinant(self) -> float:
        single = self.layout.block_size == 1
        total = (np.log(self.blocks) if single else np.linalg.slogdet(self.blocks)[1]).sum()
        return total + np.linalg.slogdet(self.schur)[1] if self.layout.border_size else total

    def inverse_by_row(self) -> Floats:
        """Return the part of H's inverse among each row's effects: (columns, columns, rows)."""
        layout, cells = self.layout, self.block_inverses
        if layout.border_size:
            shape = (layout.n_blocks, layout.block_size, layout.border_size)
            cross = -(self.solved @ self.schur_inverse)
            blocks = cells - cross.reshape(shape) @ self.solved.reshape(shape).mT
            cells = np.concatenate([blocks.ravel(), cross.ravel(), self.schur_inverse.ravel()])
        return cells.take(layout.cells)


def _check_size(terms: Sequence[Grouping], n_cells: int) -> None:
    n_rows, n_columns = len(terms[0].codes), sum(term.width for term in terms)
    if n_rows * n_columns**2 > MAX_STORED_CELLS:
        raise ModelError(
            f"{n_rows:,} different rows times the square of {n_columns} random-effect columns is "
            f"past the limit of {MAX_STORED_CELLS:,}. Use fewer random slopes."
        )
    if n_cells > MAX_STORED_CELLS:
        raise ModelError(
            f"The crossed random effects need {n_cells:,} stored numbers, past the limit of "
            f"{MAX_STORED_CELLS:,}. Use fewer random slopes, or fewer grouping factors."
        )
