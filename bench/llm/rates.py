"""Published and measured rates of language models, as the flags that describe each."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

MEASURED = Path(__file__).with_name("measured.csv")
SERVERS = ("trtllm", "vllm", "sglang")
# What a row's note says where its machine, or its set-up, is not a usual one.
UNUSUAL = re.compile(r"Pi CM5|Raspberry|Radxa|Thelio|Minisforum|shared|no graphs")


@dataclass(frozen=True)
class Rate:
    dataset: str
    board: str
    engine: str
    model: str
    phase: str
    tokens_per_second: float
    flags: tuple[str, ...]
    offloaded: bool
    unusual: bool


def engine_of(row: dict[str, str]) -> str:
    if not row["engine"].startswith("llama.cpp"):
        return row["engine"]
    return "llama.cpp-2024" if "2000" < row["engine_date"] < "2024-07" else "llama.cpp"


def placement_of(row: dict[str, str]) -> dict[str, str]:
    """Where a row does not say how much was on the CPU, truepeak works that out."""
    if layers := re.fullmatch(r"(\d+) layers on GPU", row["offload"]):
        return {"--gpu-layers": layers[1]}
    if experts := re.fullmatch(r"experts of (\d+) layers on CPU", row["offload"]):
        return {"--cpu-experts": experts[1]}
    return {}


def flags_of(row: dict[str, str]) -> tuple[str, ...]:
    prefill = row["phase"] == "prefill"
    cache = re.search(r"cache (q\d_\d)", row["note"])
    flags = {
        "--gpu": row["board"] or row["gpu"],
        "--metric": "prefill" if prefill else "decode",
        "--model": row["model"],
        "--engine": engine_of(row),
        "--quant": row["quant"] or ("" if "gpt-oss" in row["model"] else "Q4_K_M"),
        "--weights": row["weights_bytes"],
        "--prompt": row["prompt_tokens"] if row["phase"] != "decode" else "",
        "--generate": "" if prefill else row["generated_tokens"],
        "--context": row["context"],
        "--batch": row["batch"],
        "--micro-batch": row["ubatch"] if prefill else "",
        "--flash-attention": {"0": "off", "1": "on"}.get(row["flash_attention"], ""),
        "--cache-type": cache[1] if cache else "",
        "--gpus": row["gpus"],
        **placement_of(row),
    }
    return tuple(f"{flag}={value}" for flag, value in flags.items() if value)


def read_rates(files: Iterable[Path]) -> list[Rate]:
    """Without the rows whose quantization is a private recipe of unknown size."""
    return [
        Rate(
            dataset=row["dataset"],
            board=row["board"] or row["gpu"],
            engine=engine_of(row),
            model=row["model"],
            phase="prefill" if row["phase"] == "prefill" else "decode",
            tokens_per_second=float(row["tokens_per_second"]),
            flags=flags_of(row),
            offloaded=bool(row["offload"]),
            unusual=bool(UNUSUAL.search(row["note"])),
        )
        for file in files
        for row in csv.DictReader(file.read_text().splitlines())
        if not row["quant"].startswith("APEX")
    ]
