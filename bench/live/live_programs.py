"""Programs for `truepeak profile -- COMMAND`, which know nothing of it. Each builder returns one step as a function."""

import importlib
import sys
import threading
from collections.abc import Callable
from pathlib import Path

Step = Callable[[], object]


def generate(in_thread: bool = False) -> Step:
    """One call makes 64 tokens."""
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    sizes = {"hidden_size": 2048, "intermediate_size": 8192, "num_hidden_layers": 16, "num_key_value_heads": 8}
    with torch.device("cuda"):
        model = LlamaForCausalLM(LlamaConfig(**sizes)).bfloat16().eval()
        prompt = torch.randint(32000, (1, 128))

    def step() -> None:
        model.generate(prompt, max_new_tokens=64, min_new_tokens=64, do_sample=False, pad_token_id=0)

    def step_in_thread() -> None:
        thread = threading.Thread(target=step)
        thread.start()
        thread.join()

    return step_in_thread if in_thread else step


def jax_loop() -> Step:
    import jax
    import jax.numpy as jnp

    keys = jax.random.split(jax.random.key(0), 5)
    weights = [jax.random.normal(key, (4096, 4096), jnp.bfloat16) / 64 for key in keys[:4]]
    batch = jax.random.normal(keys[4], (8192, 4096), jnp.bfloat16)

    def loss(weights: list[jax.Array], x: jax.Array) -> jax.Array:
        for weight in weights:
            x = jax.nn.gelu(x @ weight)
        return jnp.mean(x.astype(jnp.float32) ** 2)

    def update(weights: list[jax.Array], x: jax.Array) -> tuple[jax.Array, list[jax.Array]]:
        value, gradients = jax.value_and_grad(loss)(weights, x)
        return value, [weight - 1e-4 * gradient for weight, gradient in zip(weights, gradients, strict=True)]

    compiled = jax.jit(update)

    def step() -> float:
        value, weights[:] = compiled(weights, batch)
        return float(value)

    return step


def cupy_loop() -> Step:
    """Many small kernels, so the host limits it."""
    import cupy

    field = cupy.random.rand(256, 256, dtype=cupy.float32)

    def step() -> float:
        for _ in range(20):
            field[1:-1, 1:-1] = (field[2:, 1:-1] + field[:-2, 1:-1] + field[1:-1, 2:] + field[1:-1, :-2]) / 4
        return float(field.max())

    return step


def triton_kernel() -> Step:
    import torch
    from triton_softmax import softmax_rows

    rows = torch.randn(65536, 4096, device="cuda")
    result = torch.empty_like(rows)
    return lambda: softmax_rows[(len(rows),)](rows, result, 4096)


def two_ranks() -> Step:
    """NCCL refuses two ranks on one GPU, so they use Gloo."""
    import torch

    torch.distributed.init_process_group("gloo")
    with torch.device("cuda"):
        layer = torch.nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True)
        model = torch.nn.parallel.DistributedDataParallel(torch.nn.TransformerEncoder(layer, 2))
        batch = torch.randn(256, 512, 512)
    optimizer = torch.optim.AdamW(model.parameters(), 1e-5, fused=True)

    def step() -> None:
        with torch.autocast("cuda", torch.bfloat16):
            loss = model(batch).square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


def loaded_by_workers() -> Step:
    """Two workers cannot keep up."""
    import timm
    import torch

    class Images(torch.utils.data.Dataset):
        def __len__(self) -> int:
            return 1 << 20

        def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
            return torch.randn(3, 224, 224), index % 1000

    model = timm.create_model("resnet18").cuda()
    optimizer = torch.optim.SGD(model.parameters(), 1e-3)
    batches = iter(torch.utils.data.DataLoader(Images(), 128, num_workers=2, pin_memory=True))

    def step() -> None:
        images, labels = next(batches)
        torch.nn.functional.cross_entropy(model(images.cuda()), labels.cuda()).backward()
        optimizer.step()
        optimizer.zero_grad()

    return step


BUILDERS: dict[str, Callable[[], Step]] = {
    "generate": generate,
    "generate-in-a-thread": lambda: generate(in_thread=True),
    "jax": jax_loop,
    "cupy": cupy_loop,
    "triton": triton_kernel,
    "torchrun": two_ranks,
    "loader": loaded_by_workers,
}


def step_named(name: str) -> Step:
    """A builder's name, or FILE:NAME of a program in a file such as bench/profile/held_out.py, or that with @CHANGE."""
    if name in BUILDERS:
        return BUILDERS[name]()
    import torch

    file, _, wanted = name.rpartition(":")
    wanted, _, change = wanted.partition("@")
    sys.path.insert(0, str(Path(file).parent))
    program = importlib.import_module(Path(file).stem).PROGRAMS[wanted]
    if not isinstance(program, tuple):
        steps = importlib.import_module("steps")
        return steps.step_of(steps.changed(program, change))  # type: ignore[no-any-return]
    _, _, builder, arguments, fixed = program
    with torch.device("cuda"):
        return builder(**arguments | (fixed if change else {}))  # type: ignore[no-any-return]
