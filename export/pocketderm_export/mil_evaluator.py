"""Running a saved Core ML program where Core ML can't, one operation at a time.

This checks the package's graph and weights. It says nothing about Apple's own kernels.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from coremltools.converters.mil.frontend.milproto.load import load
from torch import Tensor

from pocketderm import ModelError
from pocketderm.engines import INPUT_NAME, Engine, Outputs
from pocketderm.photo import Pixels

_TYPES = {
    "fp32": torch.float32,
    "int8": torch.int8,
    "uint8": torch.uint8,
    "int32": torch.int32,
    "bool": torch.bool,
}


def evaluator(package: Any) -> Engine:
    """An engine for a `coremltools.models.MLModel`, read back from its specification."""
    spec = package.get_spec()
    main = load(spec, spec.specificationVersion, package.weights_dir).functions["main"]
    constants: dict[str, Any] = {}
    steps = []
    for operation in main.operations:
        if operation.op_type == "const":
            constants[operation.outputs[0].name] = _constant(operation.outputs[0].val)
        elif operation.op_type == "constexpr_affine_dequantize":
            constants[operation.outputs[0].name] = _constant(operation.materialized_val_inference())
        elif operation.op_type in _OPERATIONS:
            steps.append(operation)
        else:
            raise ModelError(f"its '{operation.op_type}' operation can be checked only on macOS")

    def run(pixels: Pixels) -> Outputs:
        values = constants | {INPUT_NAME: torch.tensor(pixels).permute(0, 3, 1, 2).float()}
        for step in steps:
            arguments = {
                name: [values[v.name] for v in given]
                if isinstance(given, list | tuple)
                else values[given.name]
                for name, given in step.inputs.items()
            }
            values[step.outputs[0].name] = _OPERATIONS[step.op_type](**arguments)
        return {output.name: values[output.name].numpy() for output in main.outputs}

    return run


def _constant(value: Any) -> Tensor | str:
    return value if isinstance(value, str) else torch.tensor(np.asarray(value))


def _padded(x: Tensor, pad_type: str, pad: Tensor, value: float = 0) -> Tensor:
    if pad_type not in ("valid", "custom"):
        raise ModelError(f"its '{pad_type}' padding can be checked only on macOS")
    top, bottom, left, right = pad.tolist() if pad_type == "custom" else (0, 0, 0, 0)
    return F.pad(x, (left, right, top, bottom), value=value)


def _conv(
    x: Tensor,
    weight: Tensor,
    strides: Tensor,
    pad_type: str,
    pad: Tensor,
    dilations: Tensor,
    groups: Tensor,
    bias: Tensor | None = None,
) -> Tensor:
    padded = _padded(x, pad_type, pad)
    return F.conv2d(padded, weight, bias, strides.tolist(), 0, dilations.tolist(), int(groups))


def _pool(
    x: Tensor,
    kernel_sizes: Tensor,
    strides: Tensor,
    pad_type: str,
    pad: Tensor,
    ceil_mode: Tensor,
    exclude_padding_from_average: Tensor | None = None,
) -> Tensor:
    """max_pool, or avg_pool, which alone has the last argument."""
    window: dict[str, Any] = {
        "kernel_size": kernel_sizes.tolist(),
        "stride": strides.tolist(),
        "ceil_mode": bool(ceil_mode),
    }
    if exclude_padding_from_average is None:
        return torch.max_pool2d(_padded(x, pad_type, pad, -torch.inf), **window)
    counted = _padded(torch.ones_like(x), pad_type, pad, 0 if exclude_padding_from_average else 1)
    return F.avg_pool2d(_padded(x, pad_type, pad), **window) / F.avg_pool2d(counted, **window)


def _slice(
    x: Tensor,
    begin: Tensor,
    end: Tensor,
    stride: Tensor | None = None,
    begin_mask: Tensor | None = None,
    end_mask: Tensor | None = None,
    squeeze_mask: Tensor | None = None,
) -> Tensor:
    def along(axis: int) -> int | slice:
        start = 0 if begin_mask is not None and begin_mask[axis] else int(begin[axis])
        if squeeze_mask is not None and squeeze_mask[axis]:
            return start
        stop = None if end_mask is not None and end_mask[axis] else int(end[axis])
        return slice(start, stop, None if stride is None else int(stride[axis]))

    return x[tuple(along(axis) for axis in range(x.ndim))]


def _quantize(
    input: Tensor, scale: Tensor, output_dtype: str, zero_point: Tensor | int = 0
) -> Tensor:
    kind = _TYPES[output_dtype]
    steps = (input / scale).round() + zero_point
    return steps.clamp(torch.iinfo(kind).min, torch.iinfo(kind).max).to(kind)


def _reduction(reduce: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda x, axes, keep_dims: reduce(x, axes.tolist(), keepdim=bool(keep_dims))


# By Apple's MIL operation reference. The argument names are MIL's.
_OPERATIONS: dict[str, Callable[..., Tensor]] = {
    "abs": lambda x: x.abs(),
    "add": lambda x, y: x + y,
    "avg_pool": _pool,
    "batch_norm": lambda x, mean, variance, gamma, beta, epsilon: F.batch_norm(
        x, mean, variance, gamma, beta, eps=float(epsilon)
    ),
    "cast": lambda x, dtype: x.to(_TYPES[dtype]),
    "clip": lambda x, alpha, beta: x.clamp(alpha, beta),
    "concat": lambda values, axis, interleave: (
        torch.stack(values, int(axis) + 1).flatten(int(axis), int(axis) + 1)
        if interleave
        else torch.cat(values, int(axis))
    ),
    "conv": _conv,
    "dequantize": lambda input, scale, zero_point=0: (input.float() - zero_point) * scale,
    "expand_dims": lambda x, axes: x.reshape(np.expand_dims(x, tuple(axes.tolist())).shape),
    "greater": lambda x, y: x > y,
    "greater_equal": lambda x, y: x >= y,
    "identity": lambda x: x,
    "less": lambda x, y: x < y,
    "less_equal": lambda x, y: x <= y,
    "linear": lambda x, weight, bias=None: F.linear(x, weight, bias),
    "matmul": lambda x, y, transpose_x, transpose_y: (
        (x.mT if transpose_x else x) @ (y.mT if transpose_y else y)
    ),
    "max_pool": _pool,
    "mul": lambda x, y: x * y,
    "quantize": _quantize,
    "real_div": lambda x, y: x / y,
    "reduce_max": _reduction(torch.amax),
    "reduce_mean": _reduction(torch.mean),
    "reduce_min": _reduction(torch.amin),
    "reduce_sum": _reduction(torch.sum),
    "relu": lambda x: x.relu(),
    "relu6": lambda x: x.clamp(0, 6),
    "reshape": lambda x, shape: x.reshape(shape.tolist()),
    "rsqrt": lambda x, epsilon: (x + epsilon).rsqrt(),
    "sigmoid": lambda x: x.sigmoid(),
    "sigmoid_hard": lambda x, alpha, beta: (alpha * x + beta).clamp(0, 1),
    "silu": lambda x: F.silu(x),
    "slice_by_index": _slice,
    "softmax": lambda x, axis: x.softmax(int(axis)),
    "sub": lambda x, y: x - y,
    "thresholded_relu": lambda x, alpha: torch.where(x >= alpha, x, 0),
    "transpose": lambda x, perm: x.permute(perm.tolist()),
}
