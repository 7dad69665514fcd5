import triton
import triton.language as tl


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (2, 4, 8, 16)], key=[])  # type: ignore[misc]
@triton.jit  # type: ignore[misc]
def softmax_rows(source: tl.tensor, target: tl.tensor, width: tl.constexpr) -> None:
    places = tl.program_id(0) * width + tl.arange(0, width)
    row = tl.load(source + places)
    powers = tl.exp(row - tl.max(row))
    tl.store(target + places, powers / tl.sum(powers))
