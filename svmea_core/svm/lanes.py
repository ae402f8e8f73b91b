"""Sixteen float32 values that numba code handles as one.

The solver's loops are short and end in an arg-max, which LLVM does not vectorise well unaided.
These are LLVM's portable vectors, lowered to whatever the processor offers. A plain number given
in place of lanes fills them all. Numba's cache misses edits here: touch smo.py after one.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

type Lanes = Any  # exists only inside compiled code
WIDTH = 16
TAGS = 256  # positions that fit in the low bits of a value: see `tagged`

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_intrinsic: Any = intrinsic  # its stubs count the typing context as an argument
_NO_NAN = ("nnan", "nsz")


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _broadcast(builder: Any, value: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(0))


def _lowering(emit: Callable[..., Any], operands: tuple[Any, ...]) -> Callable[..., Any]:
    """Hand `emit` an LLVM builder and its operands, converted to the types it asks for."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def convert(value: Any, given: Any, wanted: Any) -> Any:
            if wanted is types.CPointer:
                return value
            if wanted is _LANES and given != _LANES:
                return _broadcast(builder, convert(value, given, types.float32), _FLOATS)
            return context.cast(builder, value, given, wanted)

        return emit(builder, *map(convert, values, signature.args, operands, strict=True))

    return lower


def _primitive(result: Any, *operands: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM into one that numba code calls, without the builder."""

    def register(emit: Callable[..., Any]) -> Any:
        def typer(a: Any, b: Any = None, c: Any = None, d: Any = None) -> Any:
            return result

        type_callable(emit)(lambda _: typer)
        lower_builtin(emit, types.VarArg(types.Any))(_lowering(emit, operands))
        return emit

    return register


def _arithmetic(function: Any, instruction: str) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=("contract",))

    type_callable(function)(lambda _: lambda a, b: _LANES if _LANES in (a, b) else None)
    for pair in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(function, *pair)(_lowering(emit, (_LANES, _LANES)))


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")
_arithmetic(operator.truediv, "fdiv")


def _call(builder: Any, name: str, result: Any, value: Any) -> Any:
    kind = ir.FunctionType(result, [_FLOATS])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, [value], fastmath=_NO_NAN)


def _address(builder: Any, data: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(data, [start]), _FLOATS.as_pointer())


@_intrinsic
def unchecked(_: Any, fields: Any) -> Any:
    """The named tuple with a bare pointer for each flat array, which has no size and no negative
    indices. Numba passes an array as seven values, and LLVM is slow to clear those away."""
    flat = [isinstance(kind, types.Array) and kind.ndim == 1 for kind in fields]
    kinds = [types.CPointer(k.dtype) if bare else k for k, bare in zip(fields, flat, strict=True)]
    result = types.BaseTuple.from_types(kinds, fields.instance_class)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = cgutils.unpack_tuple(builder, arguments[0])
        for index, kind in enumerate(fields):
            if flat[index]:
                values[index] = context.make_array(kind)(context, builder, values[index]).data
        return context.make_tuple(builder, result, values)

    return result(fields), emit


@_primitive(_LANES, _LANES)
def spread(builder: Any, number: Any) -> Any:
    """The number in every lane."""
    return number


@_primitive(_LANES, types.CPointer, types.intp)
def load(builder: Any, array: Any, start: Any) -> Any:
    """array[start : start + WIDTH] of a float32 array from `unchecked`."""
    return builder.load(_address(builder, array, start), align=4, typ=_FLOATS)


@_primitive(types.none, types.CPointer, types.intp, _LANES)
def store(builder: Any, array: Any, start: Any, values: Any) -> None:
    """array[start : start + WIDTH] = values."""
    builder.store(values, _address(builder, array, start), align=4)


@_primitive(_LANES, _LANES, _LANES, _LANES, _LANES)
def if_above(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """np.where(a > b, then, otherwise)."""
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


@_primitive(_LANES, _LANES, _LANES)
def larger(builder: Any, a: Any, b: Any) -> Any:
    """np.maximum(a, b)."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_primitive(types.float32, _LANES)
def largest(builder: Any, values: Any) -> Any:
    """values.max()."""
    return _call(builder, "vector.reduce.fmax", ir.FloatType(), values)


@_primitive(_LANES, _LANES, types.int32)
def tagged(builder: Any, values: Any, start: Any) -> Any:
    """Overwrite the low bits with start + lane, so that a maximum carries its own position."""
    positions = builder.or_(_broadcast(builder, start, _INTEGERS), _INTEGERS(list(range(WIDTH))))
    high_bits = builder.and_(builder.bitcast(values, _INTEGERS), _INTEGERS(-TAGS))
    return builder.bitcast(builder.or_(high_bits, positions), _FLOATS)


@_primitive(types.intp, types.float32)
def tag_of(builder: Any, value: Any) -> Any:
    """The position that `tagged` wrote."""
    bits = builder.zext(builder.bitcast(value, ir.IntType(32)), cgutils.intp_t)
    return builder.and_(bits, cgutils.intp_t(TAGS - 1))


# 2^x on [-1/2, 1/2], highest power first: a Chebyshev fit that is exact at 0, good to 1e-8.
_EXP2 = (0.000154531629, 0.00133908634, 0.00961808256, 0.0555035711, 0.240226508, 0.693147188, 1.0)


@_primitive(_LANES, _LANES)
def exp2(builder: Any, x: Any) -> Any:
    """2^x for |x| < 126: the whole part goes straight into the exponent bits."""
    whole = _call(builder, "rint", _FLOATS, x)
    fraction, power = builder.fsub(x, whole), _FLOATS(_EXP2[0])
    for coefficient in _EXP2[1:]:
        product = builder.fmul(power, fraction, flags=("contract",))
        power = builder.fadd(product, _FLOATS(coefficient), flags=("contract",))
    exponent = builder.shl(builder.fptosi(whole, _INTEGERS), _INTEGERS(23))
    return builder.bitcast(builder.add(builder.bitcast(power, _INTEGERS), exponent), _FLOATS)
