"""Sequential minimal optimisation (SMO) in small blocks. docs/solver.md explains the method.

Identical rows form one point with one signed coefficient beta. The dual problem is

    maximise  sum(g(beta)) - beta·K·beta / 2   with  sum(beta) = 0  and  low <= beta <= high

where `high` is C times the point's positive weight and `low` is -C times its negative weight.
g has slope +1 below the kink at low + high and -1 above it. With f = K·beta, the optimum is
reached when no point gains more by rising (rise - f) than another loses by falling (fall - f).

Points lie in strips of WIDTH, which are loaded as one vector.

These functions share a file because numba's cache only notices edits to the caller's file.
"""

from typing import Any

import numpy as np
from numba import njit

from svmea_core.compiling import kernel
from svmea_core.svm.lanes import (
    WIDTH,
    Lanes,
    exp2,
    if_above,
    larger,
    largest,
    load,
    spread,
    store,
    tag_of,
    tagged,
    unchecked,
)
from svmea_core.svm.workspace import (
    BLOCK,
    LINEAR,
    RBF,
    SIGMOID,
    Block,
    Dual,
    Kernel,
    Points,
    Problem,
    Shape,
    Solution,
)

TOLERANCE = 1e-3  # LIBSVM's stopping rule
FLAT = 30 * TOLERANCE  # decision values that span less than this are mostly solver noise
BLOCK_PROGRESS = 0.25  # a block is done when its violation is this share of the overall one
OVERSHOOT = np.float32(1.3)  # over-relaxation: fewer zigzags when the kernel is ill-conditioned
LEAST_CURVATURE = np.float32(1e-12)
ROUNDING = 3e-8  # typical relative error of one float32 operation
SHORT = 4.0  # up to this gamma |x|², distances from dot products lose next to no digits
FAR = 1e30
LOG2_E = 1.4426950408889634
Four = tuple[Lanes, Lanes, Lanes, Lanes]
_ZERO: Any = np.int64(0)  # given a literal 0, numba would compile each callee twice

# Without reference counts (_nrt), handing arrays to a function costs no atomic operations.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INTERNAL: dict[str, Any] = {"no_cpython_wrapper": True, **_OPTIONS}
_compiled: Any = njit(**_INTERNAL)
# LLVM optimises a function again in each caller. Splicing a caller's source in saves one round.
_spliced: Any = njit(inline="always", **_INTERNAL)
_inlined: Any = njit(forceinline=True, **_INTERNAL)


@kernel(**_OPTIONS)
def solve_batch(
    posed: Problem,
    masks: np.ndarray,
    Cs: np.ndarray,
    gammas: np.ndarray,
    workspace: tuple[Points, Dual, Block],
    solution: Solution,
) -> int:
    """Fit every candidate, task and fold. Returns how many fits the step limit cut short."""
    problem, points = unchecked(posed), unchecked(workspace[0])
    dual, block, cut_short = unchecked(workspace[1]), unchecked(workspace[2]), 0
    for c in range(Cs.size):
        n = _merge_rows(problem, masks[c], points)
        whole = _lay_out(problem, masks[c], gammas[c], n, points)
        for task in range(solution.intercepts.size):
            shape = _choose_strips(problem, task, points, whole, dual)
            for m in range(BLOCK):
                block.gathered[m] = False
            fold, bias, warm = _ZERO, 0.0, False
            while fold < problem.n_folds:
                lean = _set_bounds(problem, task, fold, Cs[c], points, shape, dual)
                excess = _start(warm and lean == 0, bias, shape, dual)
                dual.drift[0] += _add_to_f(
                    dual.changes, _ZERO, shape.inside, points, shape, dual, block
                )
                bias, converged = _optimise(problem.max_steps, excess, points, shape, dual, block)
                # A warm start has seen this fold's labels. They could still show if the fit was
                # cut short, or if its values differ by little more than the tolerance.
                settled = converged and _range(shape, dual) > FLAT
                if warm and not settled:
                    warm = False
                    continue
                end = shape.padded // WIDTH
                if shape.inside < end:
                    for s in range(shape.inside, end):
                        store(dual.f, dual.strips[s], 0.0)
                    _add_to_f(dual.beta, shape.inside, end, points, shape, dual, block)
                bias += lean  # with one side absent, every row goes to the other
                for at in range(problem.fold_starts[fold], problem.fold_starts[fold + 1]):
                    row = problem.fold_rows[at]
                    solution.decisions[c, task, row] = dual.f[points.of_row[row]] + bias
                cut_short += not converged
                fold, warm = fold + 1, settled and problem.convex
            if c == Cs.size - 1:
                solution.intercepts[task] = bias
                for at in range(problem.task_starts[task], problem.task_starts[task + 1]):
                    point = points.of_row[problem.task_rows[at]]
                    solution.coefficients[points.first_row[point], task] = dual.beta[point]
    return cut_short


# Points and kernel rows


@_compiled
def _merge_rows(problem: Problem, mask: np.ndarray, points: Points) -> int:
    """Number the distinct rows, told apart by a 64-bit hash, and count them."""
    hashes, buckets, rows = points.hashes, points.buckets, problem.columns.shape[1]
    for row in range(rows):
        hashes[row] = 0
    for column in range(mask.size):
        if mask[column]:
            for row in range(rows):
                bits = np.uint64(np.float32(problem.columns[column, row]).view(np.uint32))
                mixed = (hashes[row] ^ bits) * np.uint64(0x9E3779B97F4A7C15)
                hashes[row] = mixed ^ (mixed >> np.uint64(29))
    for slot in range(points.n_buckets):
        buckets[slot] = -1
    n = 0
    for at in range(rows):
        row = problem.order[at]
        bucket = np.int64(hashes[row] >> np.uint64(32)) & (points.n_buckets - 1)
        while buckets[bucket] >= 0 and hashes[points.first_row[buckets[bucket]]] != hashes[row]:
            bucket = (bucket + 1) & (points.n_buckets - 1)
        if buckets[bucket] < 0:
            buckets[bucket], points.first_row[n] = n, row
            n += 1
        points.of_row[row] = buckets[bucket]
    return n


@_compiled
def _lay_out(problem: Problem, mask: np.ndarray, gamma: float, n: int, points: Points) -> Shape:
    """Copy the points' features in the order in which `_compute_four_rows` reads them."""
    d = at = 0
    for column in range(mask.size):
        d += mask[column]
    kernel, longest = Kernel(problem.kernel, gamma, problem.coef0, problem.degree), spread(0.0)
    for t in range(0, n, WIDTH):
        norms = spread(0.0)
        for column in range(mask.size):
            if mask[column]:
                for lane in range(WIDTH):
                    row = points.first_row[min(t + lane, n - 1)]
                    points.features[at + lane] = problem.columns[column, row]
                norms = norms + load(points.features, at) * load(points.features, at)
                at += WIDTH
        store(points.norms, t, norms)
        store(points.diagonal, t, spread(1.0) if kernel.kind == RBF else _values(norms, kernel))
        longest = larger(norms, longest)
    points.used[0] = points.capacity  # the first fetch clears a full cache
    subtract = kernel.kind == RBF and gamma * largest(longest) > SHORT
    return Shape(n, _pad(n), d, kernel, subtract, _ZERO)


@_inlined
def _pad(n: int) -> int:
    return (n + WIDTH - 1) & -WIDTH


@_inlined
def _values(sums: Lanes, kernel: Kernel) -> Lanes:
    """Kernel values from squared distances (RBF) or dot products."""
    if kernel.kind == RBF:  # the floor keeps slow denormal numbers away
        return exp2(larger(sums * (-LOG2_E * kernel.gamma), -60.0))
    if kernel.kind == LINEAR:
        return sums
    base = sums * kernel.gamma + kernel.coef0
    if kernel.kind == SIGMOID:  # tanh(x) = 1 - 2 / (exp(2x) + 1)
        exponent = larger(base * (2 * LOG2_E), -60.0)
        return 1.0 - 2.0 / (exp2(if_above(exponent, 60.0, 60.0, exponent)) + 1.0)
    power = spread(1.0)
    for _ in range(kernel.degree):
        power = power * base
    return power


@_compiled
def _fetch_rows(points: Points, shape: Shape, block: Block, size: int) -> None:
    """Find or compute the kernel row of each member. A full cache is emptied."""
    if points.used[0] + (size + 3) * shape.padded > points.capacity:
        points.used[0] = 0
        for t in range(shape.padded):
            points.offsets[t] = -1
    count, first_new = 0, points.used[0]
    for m in range(size):
        point = block.members[m]
        if points.offsets[point] < 0:
            points.offsets[point], points.missing[count] = points.used[0], point
            points.used[0] += shape.padded
            count += 1
        block.offsets[m] = points.offsets[point]
    for first in range(0, count, 4):
        for r in range(4):
            point = points.missing[min(first + r, count - 1)]
            at = (point & -WIDTH) * shape.d + (point & (WIDTH - 1))
            for k in range(shape.d):
                points.anchors[4 * k + r] = points.features[at + k * WIDTH]
        start = first_new + first * shape.padded
        _compute_four_rows(points, shape, start)
        for r in range(first, min(first + 4, count)):
            row, norm = first_new + r * shape.padded, points.norms[points.missing[r]]
            for t in range(0, shape.padded, WIDTH):
                sums = load(points.cache, row + t)
                if shape.kernel.kind == RBF and not shape.subtract:
                    sums = load(points.norms, t) + norm - 2.0 * sums
                store(points.cache, row + t, _values(sums, shape.kernel))


@_inlined
def _compute_four_rows(points: Points, shape: Shape, start: int) -> None:
    """Dot products or squared distances to four anchors. More sums at once would not fit in the
    registers of a processor without AVX-512."""
    for t in range(0, shape.padded, WIDTH):
        zero = spread(0.0)
        sums = zero, zero, zero, zero
        for k in range(shape.d):
            x = load(points.features, t * shape.d + k * WIDTH)
            sums = _add_terms(sums, x, points.anchors, 4 * k, shape.subtract)
        for r in range(4):
            store(points.cache, start + r * shape.padded + t, sums[r])


@_inlined
def _add_terms(sums: Four, x: Lanes, anchors: np.ndarray, at: int, subtract: bool) -> Four:
    a, b, c, d = anchors[at], anchors[at + 1], anchors[at + 2], anchors[at + 3]
    if subtract:
        e, f, g, h = x - a, x - b, x - c, x - d
        return sums[0] + e * e, sums[1] + f * f, sums[2] + g * g, sums[3] + h * h
    return sums[0] + x * a, sums[1] + x * b, sums[2] + x * c, sums[3] + x * d


# One task in one fold


@_compiled
def _choose_strips(problem: Problem, task: int, points: Points, whole: Shape, dual: Dual) -> Shape:
    """Put the strips with the task's points first. Only those take part in the optimisation."""
    for t in range(0, whole.padded, WIDTH):
        dual.chosen[t] = False
    for at in range(problem.task_starts[task], problem.task_starts[task + 1]):
        dual.chosen[points.of_row[problem.task_rows[at]] & -WIDTH] = True
    inside, outside = 0, whole.padded // WIDTH
    for t in range(0, whole.padded, WIDTH):
        if dual.chosen[t]:
            dual.strips[inside] = t
            inside += 1
        else:
            outside -= 1
            dual.strips[outside] = t
    return Shape(whole.n, whole.padded, whole.d, whole.kernel, whole.subtract, inside)


@_compiled
def _set_bounds(
    problem: Problem, task: int, fold: int, C: float, points: Points, shape: Shape, dual: Dual
) -> float:
    """Bound each beta by its training rows. Returns +1 or -1 if only that side has any, else 0."""
    for s in range(shape.inside):
        for t in range(dual.strips[s], dual.strips[s] + WIDTH):
            dual.low[t] = dual.high[t] = 0.0
    negative = positive = False
    for at in range(problem.task_starts[task], problem.task_starts[task + 1]):
        row = problem.task_rows[at]
        cap = C * problem.task_weights[at] * (problem.folds[row] != fold)
        dual.high[points.of_row[row]] += max(cap, 0.0)
        dual.low[points.of_row[row]] += min(cap, 0.0)
        negative, positive = negative | (cap < 0), positive | (cap > 0)
    return 1.0 * positive - 1.0 * negative


@_inlined
def _slopes(beta: float, low: float, high: float) -> tuple[float, float]:
    """`rise` and `fall`. They are equal for a free point, which lies on the margin."""
    kink, rounding = low + high, (high - low) * 1e-9
    rise = 1.0 if beta < kink - rounding else -1.0
    fall = -1.0 if beta > kink + rounding else 1.0
    return (rise if beta < high - rounding else -FAR), (fall if beta > low + rounding else FAR)


@_compiled
def _start(warm: bool, bias: float, shape: Shape, dual: Dual) -> float:
    """Start from zero, or from what the previous fold's model suggests. Returns sum(beta)."""
    excess = scale = 0.0
    dual.drift[0] = dual.drift[0] if warm else 0.0
    for s in range(shape.inside):
        for t in range(dual.strips[s], dual.strips[s] + WIDTH):
            low, high, value = dual.low[t], dual.high[t], dual.f[t] + bias
            if not warm:
                beta = dual.beta[t] = dual.f[t] = 0.0
            elif dual.rise[t] == dual.fall[t]:
                beta = min(max(dual.beta[t], low), high)
            else:
                beta = low if value > 1 else high if value < -1 else low + high
            dual.rise[t], dual.fall[t] = _slopes(beta, low, high)
            dual.beta[t], dual.changes[t], dual.chosen[t] = beta, beta - dual.beta[t], False
            excess, scale = excess + beta, max(scale, high - low)
    return excess if abs(excess) > 1e-9 * scale else 0.0


@_spliced
def _optimise(
    max_steps: int, excess: float, points: Points, shape: Shape, dual: Dual, block: Block
) -> tuple[float, bool]:
    """Optimise block after block. Returns the intercept and whether it converged."""
    size, steps = _ZERO, 0
    while True:
        size, top, bottom = _choose_block(shape, dual, block, size)
        if excess == 0 and dual.drift[0] > max(TOLERANCE, (top - bottom) / 8) ** 2:
            _recompute_f(points, shape, dual, block)
            size, steps = 0, steps + shape.n
            continue
        bias = (top + bottom) / 2 if top > -FAR / 2 and bottom < FAR / 2 else 0.0
        converged = excess == 0 and top - bottom < TOLERANCE
        if converged or steps >= max_steps:
            return bias, converged
        _fetch_rows(points, shape, block, size)
        _copy_to_block(points, shape, dual, block, size, bias)
        excess = _balance(points.cache, dual, block, size, excess)
        if excess == 0:
            enough = max(0.9 * TOLERANCE, BLOCK_PROGRESS * (top - bottom))
            tolerance = TOLERANCE / 2 if _fits_block(shape) else enough
            steps += _step_pairs(points.cache, dual, block, size, tolerance)
        steps += WIDTH  # about what a block costs even when no step is taken
        for m in range(size):
            block.start[m] = dual.beta[block.members[m]] - block.start[m]
        dual.drift[0] += _update_f(points, _ZERO, shape.inside, dual, block, size)


@_inlined
def _fits_block(shape: Shape) -> bool:
    return shape.inside * WIDTH <= BLOCK


@_inlined
def _range(shape: Shape, dual: Dual) -> float:
    highs = lows = spread(-FAR)
    for s in range(shape.inside):
        f = load(dual.f, dual.strips[s])
        highs, lows = larger(f, highs), larger(0.0 - f, lows)
    return largest(highs) + largest(lows)


@_compiled
def _choose_block(shape: Shape, dual: Dual, block: Block, size: int) -> tuple[int, float, float]:
    """Keep the newest free members, and add each lane's keenest point to rise and to fall. A small
    task is taken whole.

    Returns the new size, the highest rise - f and the lowest fall - f of all points.
    """
    members, kept = block.members, 0
    for m in range(size):
        point = members[m]
        dual.chosen[point] = dual.rise[point] == dual.fall[point]
        members[kept] = point
        kept += dual.chosen[point]
    size = min(kept, BLOCK - 2 * WIDTH)
    for m in range(kept - size):
        dual.chosen[members[m]] = False
    for m in range(size):
        members[m] = members[m + kept - size]
    ups = downs = spread(-FAR / 2)
    up_at = down_at = spread(-WIDTH)
    for s in range(shape.inside):
        t = dual.strips[s]
        f = load(dual.f, t)
        up, down = load(dual.rise, t) - f, f - load(dual.fall, t)
        up_at, down_at = if_above(up, ups, t, up_at), if_above(down, downs, t, down_at)
        ups, downs = larger(up, ups), larger(down, downs)
    if _fits_block(shape):
        for m in range(shape.inside * WIDTH):
            members[m] = dual.strips[m // WIDTH] + m % WIDTH
        return shape.inside * WIDTH, largest(ups), -largest(downs)
    store(block.entrants, 0, up_at)
    store(block.entrants, WIDTH, down_at)
    for lane in range(2 * WIDTH):
        entrant = int(block.entrants[lane]) + (lane & (WIDTH - 1))
        if entrant >= 0 and not dual.chosen[entrant]:
            members[size], dual.chosen[entrant] = entrant, True
            size += 1
    return size, largest(ups), -largest(downs)


@_compiled
def _add_to_f(
    betas: np.ndarray, first: int, end: int, points: Points, shape: Shape, dual: Dual, block: Block
) -> float:
    """Add K·betas to f in these strips, a block at a time. Returns the variance of its error."""
    size, variance = _ZERO, 0.0
    for s in range(shape.inside):
        for t in range(dual.strips[s], dual.strips[s] + WIDTH):
            block.members[size], block.start[size] = t, betas[t]
            size += betas[t] != 0
        if size > BLOCK - WIDTH or s == shape.inside - 1:
            _fetch_rows(points, shape, block, size)
            variance += _update_f(points, first, end, dual, block, size)
            size = 0
    return variance


@_compiled
def _update_f(points: Points, first: int, end: int, dual: Dual, block: Block, size: int) -> float:
    """Add the block's changes to f in these strips. Returns the variance of the rounding error."""
    cache, offsets, changes, count, squares = points.cache, block.offsets, block.start, 0, 0.0
    for m in range(size):
        change = changes[m]
        offsets[count], changes[count] = offsets[m], change
        count += change != 0
        bound = change * points.diagonal[block.members[m]]
        squares += bound * bound
    for m in range(count, (count + 3) & -4):
        offsets[m], changes[m] = offsets[0], 0.0
    for m in range(0, count, 4):
        o0, o1, o2, o3 = offsets[m], offsets[m + 1], offsets[m + 2], offsets[m + 3]
        c0, c1, c2, c3 = changes[m], changes[m + 1], changes[m + 2], changes[m + 3]
        for s in range(first, end):
            t = dual.strips[s]
            total = c0 * load(cache, o0 + t) + c1 * load(cache, o1 + t)
            total = total + c2 * load(cache, o2 + t) + c3 * load(cache, o3 + t)
            store(dual.f, t, load(dual.f, t) + total)
    return squares * ROUNDING**2


@_spliced
def _recompute_f(points: Points, shape: Shape, dual: Dual, block: Block) -> None:
    """Sum f afresh in float64, which a huge C or unscaled columns call for. Empties the block."""
    for t in range(shape.padded):
        dual.exact[t], dual.chosen[t] = 0.0, False
    for s in range(shape.inside):
        size = _ZERO
        for t in range(dual.strips[s], dual.strips[s] + WIDTH):
            block.members[size] = t
            size += dual.beta[t] != 0
        _fetch_rows(points, shape, block, size)
        for m in range(size):
            beta, row = dual.beta[block.members[m]], block.offsets[m]
            for t in range(shape.padded):
                dual.exact[t] += beta * points.cache[row + t]
    for t in range(shape.padded):
        dual.f[t] = dual.exact[t]
    dual.drift[0] = 0.0


# Inside a block


@_inlined
def _copy_to_block(
    points: Points, shape: Shape, dual: Dual, block: Block, size: int, bias: float
) -> None:
    """Adding the bias to f brings rise - f near zero, where a tag costs no useful digits."""
    for m in range(size):
        point = block.members[m]
        block.f[m], block.diagonal[m] = dual.f[point] + bias, points.diagonal[point]
        block.rise[m], block.fall[m] = dual.rise[point], dual.fall[point]
        if _fits_block(shape) and not block.gathered[m]:  # once for all folds, a strip at a time
            for s in range(shape.inside):
                values = load(points.cache, block.offsets[m] + dual.strips[s])
                store(block.gram, m * size + s * WIDTH, values)
        block.start[m], block.gathered[m] = dual.beta[point], _fits_block(shape)
    for m in range(size, _pad(size)):
        block.members[m], block.f[m], block.diagonal[m] = 0, 0.0, 0.0
        block.rise[m], block.fall[m] = -FAR, FAR


@_inlined
def _gram_row(cache: np.ndarray, block: Block, m: int, width: int) -> int:
    """Where member m's kernel values to the other members start. They are copied on first use."""
    if not block.gathered[m]:
        block.gathered[m] = True
        source, target = block.offsets[m], m * width
        for t in range(width):
            block.gram[target + t] = cache[source + block.members[t]]
    return m * width


@_inlined
def _room(dual: Dual, block: Block, m: int, rising: bool) -> float:
    """How far member m can move before it meets the kink or a bound."""
    point = block.members[m]
    low, high, beta = dual.low[point], dual.high[point], dual.beta[point]
    if rising:
        return (low + high if block.rise[m] > 0 else high) - beta
    return beta - (low + high if block.fall[m] < 0 else low)


@_inlined
def _move(dual: Dual, block: Block, m: int, step: float) -> None:
    point = block.members[m]
    dual.beta[point] += step
    rise, fall = _slopes(dual.beta[point], dual.low[point], dual.high[point])
    block.rise[m] = dual.rise[point] = rise
    block.fall[m] = dual.fall[point] = fall


@_compiled
def _balance(cache: np.ndarray, dual: Dual, block: Block, size: int, excess: float) -> float:
    """Restore sum(beta) = 0 after a warm start, keenest member first. Returns what is left."""
    width, f, rising = _pad(size), block.f, excess < 0
    while excess != 0:
        keys = spread(-FAR)
        for t in range(0, width, WIDTH):
            pull = load(block.rise, t) - load(f, t) if rising else load(f, t) - load(block.fall, t)
            keys = larger(tagged(pull, t), keys)
        if not largest(keys) > -FAR / 2:
            break
        i = tag_of(largest(keys))
        if i >= size:
            break
        step = min(_room(dual, block, i, rising), abs(excess)) * (1 if rising else -1)
        _move(dual, block, i, step)
        excess += step
        row_i = _gram_row(cache, block, i, width)
        for t in range(0, width, WIDTH):
            store(f, t, load(f, t) + step * load(block.gram, row_i + t))
    return excess


@_compiled
def _step_pairs(cache: np.ndarray, dual: Dual, block: Block, size: int, tolerance: float) -> int:
    """SMO with the second-order choice of pairs that LIBSVM makes. Returns the steps taken."""
    width, f, gram, diagonal = _pad(size), block.f, block.gram, block.diagonal
    keys = spread(-FAR)
    for t in range(0, width, WIDTH):
        keys = larger(tagged(load(block.rise, t) - load(f, t), t), keys)
    for steps in range(16 * size):
        i = min(tag_of(largest(keys)), size - 1)  # even an overflow must stay inside the block
        top, row_i = block.rise[i] - f[i], _gram_row(cache, block, i, width)
        gains = gaps = spread(0.0)
        for t in range(0, width, WIDTH):
            gap = larger(top - (load(block.fall, t) - load(f, t)), 0.0)  # exactly 0 for i itself
            curve = load(diagonal, t) + diagonal[i] - 2.0 * load(gram, row_i + t)
            gains = larger(tagged(gap * gap / larger(curve, LEAST_CURVATURE), t), gains)
            gaps = larger(gap, gaps)
        if largest(gaps) < tolerance:
            return steps
        j = min(tag_of(largest(gains)), size - 1)
        row_j = _gram_row(cache, block, j, width)
        curvature = diagonal[i] + diagonal[j] - gram[row_i + j] - gram[row_i + j]
        wish = OVERSHOOT * (top - (block.fall[j] - f[j])) / max(curvature, LEAST_CURVATURE)
        step = min(max(wish, 0.0), _room(dual, block, i, True), _room(dual, block, j, False))
        _move(dual, block, i, step)
        _move(dual, block, j, -step)
        keys = spread(-FAR)
        for t in range(0, width, WIDTH):
            moved = load(f, t) + step * (load(gram, row_i + t) - load(gram, row_j + t))
            store(f, t, moved)
            keys = larger(tagged(load(block.rise, t) - moved, t), keys)
    return 16 * size
