"""Array helpers: factorisation of cells, sort keys, and single-threaded matrix products."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Cells = Sequence[Any] | NDArray[Any]
_BLOCK_SIZE = 2048  # cells; a block stays in the CPU cache between tolist() and the lookup
_MAX_HEAP_BLOCK_BYTES = 30 * 2**20
_MAX_SERIAL_MULTIPLICATIONS = 2**18  # OpenBLAS starts its threads above this many multiplications


def create_cell_index() -> defaultdict[Any, int]:
    """Create a dict that assigns consecutive indices to new keys."""
    return defaultdict(count().__next__)


def encode_cells(cells: Cells, cell_index: defaultdict[Any, int]) -> NDArray[np.intp]:
    """Return the (n,) indices of `cells` in `cell_index`, adding the cells that it lacks."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "iufb":
        # NaN != NaN, so all NaNs are mapped to a single key.
        is_blank = cells != cells
        distinct = np.append(np.unique(cells[~is_blank]), cells[is_blank][:1])
        return encode_cells(distinct.tolist(), cell_index)[np.searchsorted(distinct, cells)]
    indices = np.empty(len(cells), dtype=np.intp)
    for start in range(0, len(cells), _BLOCK_SIZE):
        block = cells[start : start + _BLOCK_SIZE]
        block_cells = block.tolist() if isinstance(block, np.ndarray) else block
        indices[start : start + _BLOCK_SIZE] = np.fromiter(
            map(cell_index.__getitem__, block_cells), dtype=np.intp, count=len(block_cells)
        )
    return indices


def factorise(cells: Cells) -> tuple[list[Any], NDArray[np.intp]]:
    """Return the distinct `cells`, and the (n,) index of each cell among them."""
    cell_index = create_cell_index()
    indices = encode_cells(cells, cell_index)
    return list(cell_index), indices


def combine_codes(
    keys: NDArray[np.integer], columns: Iterable[tuple[NDArray[np.integer], int]]
) -> NDArray[np.int64]:
    """Return (n,) keys that order rows by the non-negative `keys`, then by each of `columns`.

    A column is its (n,) codes and their exclusive upper bound.
    """
    combined = keys.astype(np.int64)
    for codes, code_count in columns:
        if combined.max(initial=0) >= 2**62 // code_count:
            combined = np.unique(combined, return_inverse=True)[1]
        combined = combined * code_count + codes
    return combined


def rank_keys(keys: Sequence[Any]) -> NDArray[np.intp]:
    """Return the (n,) dense ranks of `keys`."""
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    return np.array([ranks[key] for key in keys], dtype=np.intp)


def find_last_indexes(groups: NDArray[np.integer]) -> NDArray[np.intp]:
    """Return the index of the last item of each run in the non-negative (n,) `groups`."""
    return np.flatnonzero(np.diff(groups, append=-1))


def raise_heap_trim_threshold() -> None:
    """Stop glibc from unmapping each chunk's temporary arrays, whose page faults cost a third.

    Its threshold becomes twice the largest block freed so far; see M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(_MAX_HEAP_BLOCK_BYTES, dtype=np.uint8)


def _view_column_blocks(
    columns: NDArray[np.floating], block_count: int, width: int
) -> NDArray[np.floating]:
    """Return a view of the leading `columns` with shape (..., block_count, rows, width)."""
    leading = columns[..., : block_count * width]
    return leading.reshape(*columns.shape[:-1], block_count, width).swapaxes(-2, -3)


def multiply_single_threaded(
    left: NDArray[np.floating], right: NDArray[np.floating]
) -> NDArray[np.float64]:
    """Return `left @ right`, computed in column blocks below BLAS's threading threshold.

    BLAS threads busy-wait, and would compete with the worker threads.
    """
    product = np.empty((*left.shape[:-1], right.shape[-1]))
    width = max(32, _MAX_SERIAL_MULTIPLICATIONS // (left.shape[-2] * left.shape[-1]) // 8 * 8)
    block_count = right.shape[-1] // width
    if block_count:
        blocks = _view_column_blocks(right, block_count, width)
        np.matmul(
            left[..., None, :, :], blocks, out=_view_column_blocks(product, block_count, width)
        )
    np.matmul(left, right[..., block_count * width :], out=product[..., block_count * width :])
    return product
