"""Trains a small model for a fixed number of steps, does something awkward on the way, and prints its weights' sum."""

import contextlib
import os
import sys
import threading
import time

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"

import torch  # noqa: E402

STEPS = 1500
SECONDS_A_STEP = 0.01


def profile_itself() -> None:
    data = torch.ones(8, device="cuda")
    torch.cuda.synchronize()
    with torch.profiler.profile() as profiler:
        for _ in range(7):
            data.sin_()
    print("own profile:", sum("sin_kernel" in event.name for event in profiler.events()))


def capture_a_graph() -> None:
    data, graph, side = torch.ones(8, device="cuda"), torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with torch.cuda.stream(side):
        graph.capture_begin()
        for _ in range(20):
            data.cos_()
            time.sleep(0.1)
        graph.capture_end()
    graph.replay()
    print("graph:", data.sum().item())


def launch_beside(done: threading.Event) -> None:
    with torch.cuda.stream(torch.cuda.Stream()):
        data = torch.ones(8, device="cuda")
        while not done.wait(0.0002):
            data.cos_()


def main(kind: str) -> None:
    torch.manual_seed(0)
    torch.use_deterministic_algorithms(True)
    layers = [layer for _ in range(8) for layer in (torch.nn.Linear(256, 256), torch.nn.Tanh())]
    model, batch = torch.nn.Sequential(*layers).cuda(), torch.randn(64, 256).cuda()
    optimizer = torch.optim.Adam(model.parameters())

    def loss_of(batch: torch.Tensor) -> torch.Tensor:
        result = model(batch)
        torch._dynamo.graph_break()
        time.sleep(SECONDS_A_STEP)
        return (result - batch).square().mean()

    forward = torch.compile(loss_of, backend="aot_eager") if kind == "compiled" else loss_of
    done = threading.Event()
    for _ in range(3 if kind == "threads" else 0):
        threading.Thread(target=launch_beside, args=(done,)).start()
    has_profiled = False
    for step in range(STEPS):
        forward(batch).backward()
        optimizer.step()
        optimizer.zero_grad()
        # "during" waits for another profiler, if one comes.
        due = {"early": step == 50, "during": torch.autograd._profiler_enabled()}.get(kind, False)
        if not has_profiled and (due or step == STEPS - 10):
            has_profiled = True
            profile_itself()
        if kind == "graph" and step == 330:
            capture_a_graph()
        if kind == "forks" and step % 5 == 0:
            if (child := os.fork()) == 0:
                os._exit(0)
            with contextlib.suppress(ChildProcessError):
                os.waitpid(child, 0)
    done.set()
    print("weights:", sum(weight.double().sum().item() for weight in model.parameters()))
    sys.exit(7)


if __name__ == "__main__":
    main(sys.argv[1])
