"""Made-up saved profiles, whose figures do not move with the analysis, and a small made-up trace."""

import json

MS = 1e-3


def operation(name, shape, ms, attainable=None, **fields):
    unknown = dict.fromkeys(["module", "source", "flops", "bytes", "cause"])
    times = {"seconds": ms * MS, "attainable_seconds": attainable and attainable * MS}
    return {"name": name, "kind": "multiply", "shape": shape, "format": "bf16", "calls": 1} | unknown | times | fields


def multiply(m, n, k, ms, attainable, **fields):
    work = {"flops": 2 * m * n * k, "bytes": 2 * (m * n + m * k + n * k)}
    return operation("aten::mm", f"{m}x{n}x{k}", ms, attainable, **work | fields)


def estimate(ms):
    return {"step_seconds": ms * MS, "low": 0.9 * ms * MS, "high": 1.1 * ms * MS}


def fix(cause, change, title, ms, code="model = torch.compile(model)", **place):
    place = dict.fromkeys(["operation", "shape", "module", "source"]) | place
    words = {"title": title, "advice": f"This is the advice on {change}.", "code": code}
    return {"cause": cause, "change": change, "place": place} | words | estimate(ms)


def device(at_peak, added, operations=(), rank=None, verdict="healthy", name="NVIDIA H200", **step):
    """`at_peak` and the causes of `added` are in milliseconds."""
    steps, level = [], at_peak * MS
    for cause, ms in (added | {"unexplained": added.get("unexplained", 0)}).items():
        evidence = f"the evidence for {cause}"
        steps.append({"cause": cause, "from": level, "to": level + ms * MS, "basis": "model", "evidence": evidence})
        level += ms * MS
    ledger = {"unit": "s", "verdict": verdict, "steps": steps, "candidates": [], "advice": [], "key_advice": []}
    times = {"seconds": level, "unprofiled_seconds": level - added.get("profiler", 0) * MS}
    nothing = dict.fromkeys(["flops", "mfu", "mfu_peak", "all_fixes"]) | {"timeline": {}}
    nothing |= {key: [] for key in ("fixes", "predictions", "unjudged", "roofs")}
    whole = times | {"count": 3, "source": "marked", "ledger": ledger, "operations": list(operations)}
    totals = {"kernels": 900, "kernel_seconds": 0.2, "busy_seconds": 0.2, "communication_seconds": 0}
    origin = {"name": name, "board": None, "rank": rank, "world_size": None, "index": 0, "format": "pytorch"}
    return origin | {"file": f"node7_{rank}.pt.trace.json", "trace": totals, "step": nothing | whole | step}


def odd_vocabulary():
    """A step of 80 ms, or 72 without the profiler, that has one of everything."""
    operations = [
        multiply(16384, 50257, 1024, 36, 3, cause="alignment", module="GPT_0/Linear_24", source="train.py:41"),
        multiply(16384, 4096, 1024, 16, 15.5, calls=48, flops=48 * 2 * 16384 * 4096 * 1024, bytes=48 * 176e6),
        operation("aten::gelu", "16384x4096", 9, 8, kind="memory", calls=24, bytes=24 * 268e6, cause="unfused"),
        operation("ncclDevKernel_AllReduce", None, 4, kind="communication", format=None, cause="communication"),
    ]
    lanes = [(0, 15, None, "host-wait", None), (15, 36, 7, "alignment", 0), (51, 16, 7, None, 1)]
    lanes += [(67, 9, 7, "unfused", 2), (76, 4, 20, "communication", 3)]
    starts, lengths, streams, causes, indexes = map(list, zip(*lanes, strict=True))
    timeline = {"start": [ms * MS for ms in starts], "seconds": [ms * MS for ms in lengths], "stream": streams}
    place = {"operation": "aten::mm", "shape": "16384x50257x1024", "module": "GPT_0/Linear_24", "source": "train.py:41"}
    code = "vocabulary = 50304\nfor _ in steps:\n    step()"
    bf16 = {"id": "tensor.bf16", "peak": 989.4e12}
    added = {"alignment": 33, "unfused": 9, "communication": 4, "host-wait": 7, "profiler": 8, "unexplained": -1}
    full = device(20, added, operations, verdict="limited", flops=2e13, mfu=0.25, mfu_peak=bf16)
    full["step"] |= {
        "fixes": [fix("alignment", "pad", "Pad 50257", 36, code, **place), fix("unfused", "compile", "Compile", 60)],
        "all_fixes": {"changes": ["pad", "compile"]} | estimate(24),
        "predictions": [{"board": "B200", "seconds": 48 * MS, "notes": ["This is a note on the B200."]}],
        "unjudged": [{"what": "Some kernels have no shapes.", "seconds": 2 * MS, "remedy": "Record the shapes."}],
        "roofs": [bf16, {"id": "memory", "peak": 4.8e12}],
        "timeline": timeline | {"cause": causes, "operation": indexes},
    }
    advice = ["Pad the vocabulary.", "Compile, as the table says.", "Also this."]
    full["step"]["ledger"] |= {"key_advice": ["Pad the vocabulary."], "advice": advice}
    return full


def save_profile(path, *devices, **fields):
    document = {"schema": 1, "kind": "profile", "version": "1.0.0", "notes": [], "devices": devices} | fields
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def save_trace(path, microseconds=2000, rank=None, name="NVIDIA H200"):
    """Six steps of one multiply and one small kernel, as PyTorch's profiler writes them."""
    events = []

    def add(category, title, start, length, **arguments):
        thread = {"pid": 0, "tid": 7} if category == "kernel" else {"pid": 100, "tid": 100}
        events.append(
            {"ph": "X", "cat": category, "name": title, "ts": start, "dur": length, "args": arguments} | thread
        )

    work = [("aten::mm", "gemm_kernel", 2, microseconds), ("aten::relu", "elementwise_kernel", 1, 80)]
    gpu_time = 1100
    for step in range(6):
        add("user_annotation", f"ProfilerStep#{step}", 1000 + 200 * step, 190)
        for index, (operator, kernel, inputs, length) in enumerate(work):
            start, number = 1010 + 200 * step + 80 * index, 1 + 2 * step + index
            shapes = {"Input Dims": [[8192, 8192]] * inputs, "Input type": ["c10::BFloat16"] * inputs}
            ids = {"External id": number, "correlation": number}
            add("cpu_op", operator, start, 50, **{"External id": number} | shapes)
            add("cuda_runtime", "cudaLaunchKernel", start + 10, 10, **ids)
            add("kernel", kernel, gpu_time, length, device=0, stream=7, grid=[132, 1, 1], block=[256, 1, 1], **ids)
            gpu_time += length + 1
    trace = {"schemaVersion": 1}
    if name:
        trace["deviceProperties"] = [{"id": 0, "name": name}]
    if rank is not None:
        trace["distributedInfo"] = {"rank": rank, "world_size": 2}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(trace | {"traceEvents": events}))
    return path
