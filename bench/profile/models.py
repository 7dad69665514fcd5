"""Models with random weights and inputs. Each builder returns a Task, on the default device."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import timm
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional


@dataclass
class Task:
    model: nn.Module
    batch: Tensor
    result: Callable[[Tensor], Tensor]  # the loss, or what inference returns


def attend(q: Tensor, k: Tensor, v: Tensor, fused: bool, causal: bool = False) -> Tensor:
    if fused:
        return functional.scaled_dot_product_attention(q, k, v, is_causal=causal)
    scores = q @ k.mT * q.shape[-1] ** -0.5
    if causal:
        scores = scores + torch.full(scores.shape[-2:], -torch.inf, dtype=scores.dtype, device=q.device).triu(1)
    return scores.softmax(-1) @ v


def text(kind: str, batch: int, length: int, fused: bool = True, train: bool = True, **config: object) -> Task:
    """A language model of Hugging Face's."""
    settings = transformers.AutoConfig.for_model(kind, **config)
    if kind in ("bert", "roberta", "distilbert", "electra", "albert"):
        family = transformers.AutoModelForMaskedLM
    else:
        family = transformers.AutoModelForSeq2SeqLM if kind in ("t5", "bart") else transformers.AutoModelForCausalLM
        settings.use_cache, settings.decoder_start_token_id = False, 0
    model = family.from_config(settings, attn_implementation="sdpa" if fused else "eager")
    tokens = torch.randint(3, settings.vocab_size, (batch, length))
    return Task(model, tokens, lambda x: model(x, labels=x).loss if train else model(x).logits)


def speech(batch: int, fused: bool = True, **config: object) -> Task:
    settings = transformers.WhisperConfig(decoder_layers=1, **config)
    model = transformers.AutoModel.from_config(settings, attn_implementation="sdpa" if fused else "eager").encoder
    return Task(model, torch.randn(batch, 80, 3000), lambda x: model(x).last_hidden_state.float().square().mean())


def vision(name: str, batch: int, side: int = 224, fused: bool = True, **config: object) -> Task:
    timm.layers.set_fused_attn(fused)
    model, labels = timm.create_model(name, **config).cuda(), torch.randint(1000, (batch,))
    return Task(model, torch.randn(batch, 3, side, side), lambda x: functional.cross_entropy(model(x), labels))


def perceptron(batch: int, widths: list[int]) -> Task:
    pairs = zip(widths, widths[1:], strict=False)
    model = nn.Sequential(*(part for pair in pairs for part in (nn.Linear(*pair), nn.ReLU())))
    return Task(model, torch.randn(batch, widths[0]), lambda x: model(x).float().square().mean())


def recurrent(batch: int, length: int, width: int, cell: str = "LSTMCell") -> Task:
    model = getattr(nn, cell)(width, width)

    def unrolled(inputs: Tensor) -> Tensor:
        state: Any = None
        for x in inputs:
            state = model(x, state)
        return state[0].float().square().mean()

    return Task(model, torch.randn(length, batch, width), unrolled)


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, norm: Callable[[int], nn.Module]) -> None:
        super().__init__()
        self.first = nn.Sequential(norm(inputs), nn.SiLU(), nn.Conv2d(inputs, outputs, 3, padding=1))
        self.second = nn.Sequential(norm(outputs), nn.SiLU(), nn.Conv2d(outputs, outputs, 3, padding=1))
        self.time = nn.Linear(256, outputs)
        self.skip = nn.Identity() if inputs == outputs else nn.Conv2d(inputs, outputs, 1)

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        return self.skip(x) + self.second(self.first(x) + self.time(time)[:, :, None, None])


class UNet(nn.Module):
    def __init__(self, widths: list[int], norm: Callable[[int], nn.Module]) -> None:
        super().__init__()
        pairs = list(zip([widths[0], *widths], widths, strict=False))
        self.into, self.out = nn.Conv2d(4, widths[0], 3, padding=1), nn.Conv2d(widths[0], 4, 3, padding=1)
        self.down = nn.ModuleList(Residual(a, b, norm) for a, b in pairs)
        self.middle = Residual(widths[-1], widths[-1], norm)
        self.up = nn.ModuleList(Residual(2 * b, a, norm) for a, b in reversed(pairs))

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        x, skips = self.into(x), []
        for block in self.down:
            skips.append(block(x, time))
            x = functional.avg_pool2d(skips[-1], 2)
        x = self.middle(x, time)
        for block in self.up:
            x = block(torch.cat([functional.interpolate(x, scale_factor=2.0), skips.pop()], 1), time)
        return self.out(x)


def unet(batch: int, side: int, widths: list[int], groups: bool = True) -> Task:
    model = UNet(widths, (lambda width: nn.GroupNorm(32, width)) if groups else nn.BatchNorm2d)
    time, noise = torch.randn(batch, 256), torch.randn(batch, 4, side, side)
    return Task(model, torch.randn_like(noise), lambda x: functional.mse_loss(model(x, time.to(x.dtype)), noise))


class DiffusionBlock(nn.Module):
    """A transformer block whose norms are scaled and shifted by the time step."""

    def __init__(self, width: int, head: int, fused: bool) -> None:
        super().__init__()
        self.head, self.fused = head, fused
        self.modulate, self.qkv, self.out = (nn.Linear(width, times * width) for times in (6, 3, 1))
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width))

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        shift, scale, gate, shift2, scale2, gate2 = self.modulate(functional.silu(time))[:, None].chunk(6, -1)
        normed = functional.layer_norm(x, x.shape[-1:]) * (1 + scale) + shift
        q, k, v = self.qkv(normed).unflatten(-1, (3, -1, self.head)).permute(2, 0, 3, 1, 4)
        x = x + gate * self.out(attend(q, k, v, self.fused).transpose(1, 2).flatten(2))
        return x + gate2 * self.mlp(functional.layer_norm(x, x.shape[-1:]) * (1 + scale2) + shift2)


def diffusion_transformer(batch: int, length: int, width: int, layers: int, head: int = 64, fused: bool = True) -> Task:
    model, time = nn.ModuleList(DiffusionBlock(width, head, fused) for _ in range(layers)), torch.randn(batch, width)

    def denoise(x: Tensor) -> Tensor:
        for block in model:
            x = block(x, time.to(x.dtype))
        return x.float().square().mean()

    return Task(model, torch.randn(batch, length, width), denoise)


class DecoderBlock(nn.Module):
    """Without `cached`, it attends causally to its own input."""

    def __init__(self, width: int, hidden: int, batch: int, cached: int, fused: bool) -> None:
        super().__init__()
        self.fused = fused
        self.qkv, self.out = nn.Linear(width, 3 * width, bias=False), nn.Linear(width, width, bias=False)
        self.up, self.down = nn.Linear(width, 2 * hidden, bias=False), nn.Linear(hidden, width, bias=False)
        self.gains = nn.Parameter(torch.ones(2, width))
        self.register_buffer("cache", torch.randn(2, batch, width // 128, cached, 128) if cached else None)

    def norm(self, x: Tensor, which: int) -> Tensor:
        wide = x.float()
        return (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-6)).to(x.dtype) * self.gains[which]

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(self.norm(x, 0)).unflatten(-1, (3, -1, 128)).permute(2, 0, 3, 1, 4)
        if self.cache is not None:
            self.cache[0, :, :, -1:], self.cache[1, :, :, -1:] = k, v
            k, v = self.cache
        x = x + self.out(attend(q, k, v, self.fused, self.cache is None).transpose(1, 2).flatten(2))
        gate, up = self.up(self.norm(x, 1)).chunk(2, -1)
        return x + self.down(functional.silu(gate) * up)


def decoder(
    batch: int, width: int, hidden: int, layers: int, cached: int = 0, length: int = 1, fused: bool = True
) -> Task:
    """One token for each sequence against a cache of fixed length, or a whole prompt."""
    blocks = (DecoderBlock(width, hidden, batch, cached, fused) for _ in range(layers))
    model = nn.Sequential(nn.Embedding(32000, width), *blocks, nn.Linear(width, 32000, bias=False))
    return Task(model, torch.randint(32000, (batch, length)), lambda x: model(x)[:, -1].float().logsumexp(-1).mean())
