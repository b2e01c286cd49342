"""The GPU benchmark's rows in PyTorch or CuPy: peers.py pytorch|cupy PLAN_AS_JSON.

Prints the seconds that each row takes, as JSON. Each is timed as src/benchmark/halyard.ts times it.
"""

import json
import statistics
import sys
import time


def pytorch(plan):
    import torch
    from torch.nn.functional import interpolate

    x = torch.full((plan["values"],), 1.5, device="cuda")
    y = torch.zeros_like(x)
    halves = torch.empty_like(x, dtype=torch.float16)
    resident = torch.zeros(plan["transferBytes"], dtype=torch.uint8, device="cuda")
    pageable = torch.ones(plan["transferBytes"], dtype=torch.uint8)
    pinned = pageable.pin_memory()
    one = torch.zeros(1, device="cuda")
    device = one.device

    chain = [torch.zeros(1, device="cuda") for _ in range(plan["graphLaunches"] + 1)]
    graph = torch.cuda.CUDAGraph()
    torch.add(chain[0], 1, out=chain[1])  # A capture must not be the first to load the kernel.
    with torch.cuda.graph(graph):
        for before, after in zip(chain, chain[1:]):
            torch.add(before, 1, out=after)

    frame = plan["frame"]
    pixels = torch.randint(256, (frame["height"], frame["width"], 3), dtype=torch.uint8, device="cuda")
    mean, deviation = (torch.tensor(frame[name], device="cuda").view(1, 3, 1, 1) for name in ("mean", "deviation"))

    def preprocess():
        planes = pixels.permute(2, 0, 1).unsqueeze(0).float()
        resized = interpolate(planes, size=(frame["size"], frame["size"]), mode="bilinear", align_corners=False)
        return resized.sub_(mean).div_(deviation)

    side = plan["side"]
    matrix, factor = (torch.rand(size, size, device="cuda") for size in (side, plan["productSide"]))
    result, half_matrix, byte_matrix = torch.empty_like(matrix), matrix.half(), matrix.to(torch.uint8)

    torch.backends.cuda.matmul.allow_tf32 = False
    torch.set_grad_enabled(False)
    return torch.__version__, torch.cuda.synchronize, {
        "copy": lambda: y.copy_(x),
        "saxpy": lambda: y.add_(x, alpha=2),
        "fill": lambda: y.fill_(0.1),
        "cast": lambda: halves.copy_(x),
        "pinnedUpload": lambda: resident.copy_(pinned, non_blocking=True),
        "pinnedDownload": lambda: pinned.copy_(resident, non_blocking=True),
        "pageableUpload": lambda: resident.copy_(pageable),
        "pageableDownload": lambda: pageable.copy_(resident),
        "tinyLaunch": lambda: one.add_(1),
        # The graph does not keep its tensors, so this does.
        "graphReplay": lambda tensors=chain: graph.replay(),
        "cachedAllocation": lambda: torch.empty(plan["allocationBytes"], dtype=torch.uint8, device=device),
        "preprocess": preprocess,
        "sum": matrix.sum,
        "softmax": lambda: matrix.softmax(1),
        "norm": lambda: torch.nn.functional.rms_norm(matrix, (side,), eps=1e-6),
        "matvec": lambda: half_matrix @ half_matrix[-1],
        "transpose": lambda: result.copy_(matrix.t()),
        "byteCast": lambda: byte_matrix.copy_(matrix),
        "product": lambda: factor @ factor,
    }


def cupy(plan):
    import cupy as cp
    import cupyx
    import numpy as np

    stream = cp.cuda.get_current_stream()
    x = cp.full(plan["values"], 1.5, cp.float32)
    y = cp.zeros_like(x)
    halves = cp.empty(x.shape, cp.float16)
    resident = cp.zeros(plan["transferBytes"], cp.uint8)
    pageable = np.ones(resident.shape, np.uint8)
    pinned = cupyx.zeros_pinned(resident.shape, np.uint8)
    one = cp.zeros(1, cp.float32)
    saxpy = cp.ElementwiseKernel("float32 a, float32 x", "float32 y", "y = a * x + y", "saxpy")

    return cp.__version__, stream.synchronize, {
        "copy": lambda: cp.copyto(y, x),
        "saxpy": lambda: saxpy(np.float32(2), x, y),
        "fill": lambda: y.fill(0.1),
        "cast": lambda: cp.copyto(halves, x),
        "pinnedUpload": lambda: resident.data.copy_from_host_async(pinned.ctypes.data, pinned.nbytes, stream),
        "pinnedDownload": lambda: resident.data.copy_to_host_async(pinned.ctypes.data, pinned.nbytes, stream),
        "pageableUpload": lambda: resident.set(pageable),
        "pageableDownload": lambda: resident.get(out=pageable),
        "tinyLaunch": lambda: cp.add(one, 1, out=one),
        "cachedAllocation": lambda: cp.empty(plan["allocationBytes"], cp.uint8),
    }


def measure(operation, synchronize, repeats, rounds):
    seconds = []
    for _ in range(1 + rounds):
        synchronize()
        start = time.perf_counter()
        for _ in range(repeats):
            operation()
        synchronize()
        seconds.append((time.perf_counter() - start) / repeats)
    return statistics.median(seconds[1:])


def main():
    plan = json.loads(sys.argv[2])
    try:
        version, synchronize, rows = {"pytorch": pytorch, "cupy": cupy}[sys.argv[1]](plan)
    except ModuleNotFoundError as error:
        return {"missing": str(error)}
    seconds = {name: measure(row, synchronize, plan["repeats"][name], plan["rounds"]) for name, row in rows.items()}
    return {"version": version, "seconds": seconds}


print(json.dumps(main()))
