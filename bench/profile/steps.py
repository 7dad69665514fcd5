"""Turns a model and the ways of running it into one step, and applies the changes that `truepeak profile` offers."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from models import Task

Step = Callable[[], object]


@dataclass(frozen=True)
class Program:
    build: Callable[..., Task]
    arguments: dict[str, Any]
    changes: list[str] = field(default_factory=list)  # to record, each alone; "+" joins several. The planted one first
    padded: dict[str, Any] = field(default_factory=dict)  # the arguments that `pad` replaces
    precision: str = "bf16"  # "fp32", "default" (TF32 in convolutions only), "tf32", "bf16" (autocast) or "weights"
    optimizer: str | None = "fused"  # "fused", "foreach" or "loop"; None for inference
    algorithm: str = "AdamW"
    channels_last: bool = False
    compiled: bool = False
    graphed: bool = False
    loading_seconds: float = 0
    upload: str | None = None  # "pageable", "pinned" or "overlapped"
    reads_result: bool = False  # which makes the host wait for the GPU in every step
    stacks: bool = False


def changed(program: Program, changes: str) -> Program:
    for change in filter(None, changes.split("+")):
        settings: dict[str, dict[str, Any]] = {
            "tf32": {"precision": "tf32"},
            "bf16": {"precision": "bf16"},
            "pad": {"arguments": program.arguments | program.padded},
            "prefetch": {"loading_seconds": 0},
            "overlap-copies": {"upload": "overlapped"},
            "cuda-graph": {"graphed": True},
            "fused-attention": {"arguments": program.arguments | {"fused": True}},
            "fused-optimizer": {"optimizer": "fused"},
            "compile": {"compiled": True},
            "channels-last": {"channels_last": True},
        }
        program = replace(program, **settings[change])
    return program


def graphed(work: Callable[[], torch.Tensor]) -> Callable[[], torch.Tensor]:
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            work()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph):
        result = work()

    def replay(_kept_alive: object = work) -> torch.Tensor:
        graph.replay()
        return result

    return replay


def feeder(batch: torch.Tensor, upload: str | None) -> Callable[[], torch.Tensor]:
    if upload is None:
        return lambda: batch
    source = batch.cpu() if upload == "pageable" else batch.cpu().pin_memory()
    if upload != "overlapped":
        return lambda: source.cuda()
    side, ahead = torch.cuda.Stream(), [batch]

    def next_batch() -> torch.Tensor:
        torch.cuda.current_stream().wait_stream(side)
        ready = ahead.pop()
        ready.record_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            ahead.append(source.cuda(non_blocking=True))
        return ready

    return next_batch


def step_of(program: Program) -> Step:
    torch.backends.cuda.matmul.allow_tf32 = program.precision == "tf32"
    torch.backends.cudnn.allow_tf32 = program.precision != "fp32"
    with torch.device("cuda"):
        task = program.build(**program.arguments)
    model, batch = task.model.train(program.optimizer is not None), task.batch
    if program.precision == "weights":
        model, batch = model.bfloat16(), batch.bfloat16() if batch.is_floating_point() else batch
    if program.channels_last:
        model, batch = model.to(memory_format=torch.channels_last), batch.to(memory_format=torch.channels_last)
    result_of = torch.compile(task.result) if program.compiled else task.result
    feed, optimizer = feeder(batch, program.upload), None
    if program.optimizer:
        options: dict[str, Any] = (
            {"fused": True} if program.optimizer == "fused" else {"foreach": program.optimizer == "foreach"}
        )
        options |= {"momentum": 0.9} if program.algorithm == "SGD" else {"capturable": program.graphed}
        optimizer = getattr(torch.optim, program.algorithm)(model.parameters(), 1e-5, **options)

    def work() -> torch.Tensor:
        autocast = torch.autocast("cuda", torch.bfloat16, program.precision == "bf16", not program.graphed)
        with torch.set_grad_enabled(optimizer is not None), autocast:
            result = result_of(feed())
        if optimizer:
            result.backward()
            optimizer.step()
            optimizer.zero_grad()
        return result.detach()

    run = graphed(work) if program.graphed else work

    def step() -> None:
        if program.loading_seconds:
            time.sleep(program.loading_seconds)
        result = run()
        if program.reads_result:
            result.flatten()[0].item()

    return step
