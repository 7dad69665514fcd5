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
ONE_CHIP = ("H100|H200", "B200|B300", "A100", "RTX PRO 6000")
RANDOMLY_ROUTED = ("Qwen3-30B-A3B", "gpt-oss-20b", "GLM-4.7-Flash", "Mixtral-8x7B")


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

    @property
    def published(self) -> bool:
        return not self.dataset.startswith("own")

    @property
    def left_out_with(self) -> str:
        """A fit that saw one board of these chips has seen much of the others."""
        return next((chip for chip in ONE_CHIP if re.search(chip, self.board)), self.board)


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
    # Others' rows with these words have only as many experts there as did not fit.
    return {"--cpu-experts": "all"} if row["offload"] == "experts on CPU" and row["dataset"].startswith("own") else {}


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


def is_unusual(row: dict[str, str]) -> bool:
    """Random weights route tokens more evenly than trained ones, which matters once a pass has several tokens."""
    routes_many = row["model"] in RANDOMLY_ROUTED and (row["phase"] == "prefill" or row["batch"] != "1")
    return bool(UNUSUAL.search(row["note"])) or (row["dataset"].startswith("own") and routes_many)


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
            unusual=is_unusual(row),
        )
        for file in files
        for row in csv.DictReader(file.read_text().splitlines())
        if not row["quant"].startswith("APEX")
    ]
