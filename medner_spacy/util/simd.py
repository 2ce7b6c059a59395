"""A `Vector` of float32 for kernels, with `+ - * /`.

Numba vectorises plain loops by itself, but keeps their sums in memory. Vectors stay in registers,
which makes a product several times faster. LLVM lowers them to whatever the processor has.
Indices are not checked, and arrays must be C-contiguous.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]
# Two registers. Four sums of this size keep the multipliers busy, and still fit the registers.
WIDTH = 32 if "+avx512f" in _FEATURES else 16
CACHE_LINE = 64
_LLVM_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


_VECTOR = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)


def padded(size: int) -> int:
    """Rounded up to whole vectors."""
    return size + -size % WIDTH


def aligned_empty(*shape: int) -> np.ndarray:
    """It starts on a cache line. NumPy's arrays may not, which slows a product by a third."""
    spare = np.empty(4 * math.prod(shape) + CACHE_LINE, np.uint8)
    return np.ndarray(shape, np.float32, spare, -spare.ctypes.data % CACHE_LINE)


def aligned(values: np.ndarray) -> np.ndarray:
    copy = aligned_empty(*values.shape)
    copy[...] = values
    return copy


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, *index_types = signature.args[:3]
    array = context.make_array(array_type)(context, builder, arguments[0])
    indices = [
        context.cast(builder, index, index_type, types.intp)
        for index, index_type in zip(arguments[1:3], index_types, strict=True)
    ]
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, indices)
    return builder.bitcast(pointer, _LLVM_VECTOR.as_pointer())


def _is_matrix(array: Any) -> bool:
    return (array.dtype, array.ndim, array.layout) == (types.float32, 2, "C")


def _as_vector(context: Any, builder: Any, value: Any, value_type: Any) -> Any:
    if value_type == _VECTOR:
        return value
    number = context.cast(builder, value, value_type, types.float32)
    first = builder.insert_element(_LLVM_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + WIDTH]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_VECTOR(matrix, row, column), generate) if _is_matrix(matrix) else None


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """`matrix[row, column : column + WIDTH] = value`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = _as_vector(context, builder, arguments[3], value)
        builder.store(vector, _address(context, builder, signature, arguments), align=4)

    return (types.void(matrix, row, column, value), generate) if _is_matrix(matrix) else None


def _elementwise(instruction: Callable, *operands: Any) -> Any:
    """Any operand may be a number, which stands for a Vector full of it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, operands, strict=True)
        return instruction(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

    return _VECTOR(*operands), generate


@intrinsic
def filled(typing: Any, number: Any) -> Any:
    return _elementwise(lambda builder, vector: vector, number)


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`. The compiler never reorders a chain of these."""

    def instruction(builder: Any, *vectors: Any) -> Any:
        function_type = ir.FunctionType(_LLVM_VECTOR, [_LLVM_VECTOR] * 3)
        name = f"llvm.fmuladd.v{WIDTH}f32"
        function = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.call(function, vectors)

    return _elementwise(instruction, left, right, addend)


@intrinsic
def clip(typing: Any, values: Any, least: Any, most: Any) -> Any:
    """NaN stays NaN."""

    def instruction(builder: Any, vector: Any, low: Any, high: Any) -> Any:
        vector = builder.select(builder.fcmp_ordered(">", low, vector), low, vector)
        return builder.select(builder.fcmp_ordered("<", high, vector), high, vector)

    return _elementwise(instruction, values, least, most)


def _define(python_operator: Callable, instruction: Callable) -> None:
    @type_callable(python_operator)
    def _(context: Any) -> Callable:
        return lambda left, right: _VECTOR if _VECTOR in (left, right) else None

    @lower_builtin(python_operator, _VectorType, _VectorType)
    @lower_builtin(python_operator, _VectorType, types.Number)
    @lower_builtin(python_operator, types.Number, _VectorType)
    def _(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _, generate = _elementwise(instruction, *signature.args)
        return generate(context, builder, signature, arguments)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
