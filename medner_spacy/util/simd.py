"""Vectors of float32 or float64 for kernels, with `+ - * /`.

Numba vectorises plain loops by itself, but keeps their sums in memory, and does little for short
ones. These stay in registers, and LLVM lowers them to whatever the processor has. A number beside a
vector stands for a vector full of it. Indices are not checked.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model, type_callable

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]
# Two registers. Four sums of this size keep the multipliers busy, and still fit the registers.
VECTOR_BYTES = 128 if "+avx512f" in _FEATURES else 64
SINGLES, DOUBLES = VECTOR_BYTES // 4, VECTOR_BYTES // 8
CACHE_LINE = 64
# A kernel calls one without its first argument, which type checkers cannot know.
intrinsic: Callable[[Callable], Any] = extending.intrinsic


class _Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, 8 * VECTOR_BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Any) -> None:
        number = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(number, vector.count))


def padded(size: int, width: int = SINGLES) -> int:
    """Rounded up to whole vectors."""
    return size + -size % width


def aligned_empty(*shape: int, dtype: Any = np.float32) -> np.ndarray:
    """It starts on a cache line. NumPy's arrays may not, which slows a product by a third."""
    spare = np.empty(np.dtype(dtype).itemsize * math.prod(shape) + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, spare, -spare.ctypes.data % CACHE_LINE)


def aligned(values: np.ndarray) -> np.ndarray:
    copy = aligned_empty(*values.shape, dtype=values.dtype)
    copy[...] = values
    return copy


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: _Vector) -> Any:
    if given == wanted:
        return value
    number = context.cast(builder, value, given, wanted.dtype)
    blank, index = context.get_value_type(wanted)(ir.Undefined), ir.IntType(32)
    first = builder.insert_element(blank, number, index(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(index, wanted.count)(None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    matrix_type, *index_types = signature.args[:3]
    matrix = context.make_array(matrix_type)(context, builder, arguments[0])
    pairs = zip(arguments[1:3], index_types, strict=True)
    indices = [context.cast(builder, *pair, types.intp) for pair in pairs]
    pointer = cgutils.get_item_pointer(context, builder, matrix_type, matrix, indices)
    return builder.bitcast(pointer, context.get_value_type(_Vector(matrix_type.dtype)).as_pointer())


def _is_contiguous_matrix(array: Any) -> bool:
    return array.ndim == 2 and array.layout == "C"


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """The vector that starts at `matrix[row, column]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    signature = _Vector(matrix.dtype)(matrix, row, column)
    return (signature, generate) if _is_contiguous_matrix(matrix) else None


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = _as_vector(context, builder, arguments[3], value, _Vector(matrix.dtype))
        builder.store(vector, _address(context, builder, signature, arguments), align=4)

    signature = types.void(matrix, row, column, value)
    return (signature, generate) if _is_contiguous_matrix(matrix) else None


def _vector_among(*operands: Any) -> Any:
    return next((operand for operand in operands if isinstance(operand, _Vector)), None)


def _apply(step: Callable, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    wanted = _vector_among(*signature.args, signature.return_type)
    pairs = zip(arguments, signature.args, strict=True)
    return step(builder, *(_as_vector(context, builder, *pair, wanted) for pair in pairs))


def _fused(builder: Any, *vectors: Any) -> Any:
    vector = vectors[0].type
    name = f"llvm.fmuladd.v{vector.count}{vector.element.intrinsic_name}"
    kind = ir.FunctionType(vector, [vector] * 3)
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)


def _choice(comparison: str, builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(comparison, left, right), left, right)


def _fold(step: Callable, builder: Any, vector: Any) -> Any:
    """Halves are joined until one number is left."""
    index = ir.IntType(32)
    while (half := vector.type.count // 2) > 0:
        masks = [ir.VectorType(index, half)(list(range(at, at + half))) for at in (0, half)]
        vector = step(builder, *(builder.shuffle_vector(vector, vector, mask) for mask in masks))
    return builder.extract_element(vector, index(0))


@intrinsic
def filled(typing: Any, number: Any) -> Any:
    """Of the number's own type."""
    return _Vector(number)(number), partial(_apply, lambda builder, vector: vector)


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`. The compiler never reorders a chain of these."""
    return _vector_among(left, right, addend)(left, right, addend), partial(_apply, _fused)


@intrinsic
def larger(typing: Any, left: Any, right: Any) -> Any:
    """`right` where either is NaN."""
    return _vector_among(left, right)(left, right), partial(_apply, partial(_choice, ">"))


@intrinsic
def smaller(typing: Any, left: Any, right: Any) -> Any:
    """`right` where either is NaN."""
    return _vector_among(left, right)(left, right), partial(_apply, partial(_choice, "<"))


@intrinsic
def largest_of(typing: Any, vector: Any) -> Any:
    return vector.dtype(vector), partial(_apply, partial(_fold, partial(_choice, ">")))


@intrinsic
def sum_of(typing: Any, vector: Any) -> Any:
    return vector.dtype(vector), partial(_apply, partial(_fold, ir.IRBuilder.fadd))


def _define(python_operator: Callable, step: Callable) -> None:
    type_callable(python_operator)(lambda context: lambda left, right: _vector_among(left, right))
    for operands in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(python_operator, *operands)(partial(_apply, step))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
