"""Completion, by pressing Tab in the shells themselves."""

import errno
import os
import pty
import re
import select
import subprocess

import pytest
from commands import COMMANDS, flags_in, help_of, printed
from prose import holds

# What is typed after `truepeak`, and what Tab makes of its last word.
CASES = {
    "expl": "explain",
    "--qui": "--quick",
    "--vers": "--version",
    "--quick --data z": "zeros",
    "run --tog": "--together",
    "run fp32 memory.cop": "memory.copy",
    "run --quick workl": "workloads",
    "run fp32,nbo": "fp32,nbody",
    "run --data=z": "--data=zeros",
    "run --fail-on failed,lim": "failed,limited",
    "run --device c": "cpu",
    "run --duration sav": "sav",
    "run --matrix sav": "saved-run.json",
    "gemm --metric bf": "bf16",
    "sweep roo": "roofline",
    "sweep --from sav": "sav",
    "explain --from sav": "saved-run.json",
    "explain --gpu h100-s": "h100-sxm",
    "explain --ecc of": "off",
    "profile sav": "saved-run.json",
    "profile a.json --on b200,h100-s": "b200,h100-sxm",
    "report -v sav": "saved-run.json",
    "compare a.json --html sav": "saved-run.json",
    "watch --pas": "--passive",
    "watch -- train-the-mo": "train-the-model",
    "watch -- train-the-model sav": "saved-run.json",
    "completion fi": "fish",
}
PLAIN_BASH = ["bash", "--norc", "--noprofile"]
ZSH_READY = "autoload -U compinit; compinit -u -D"
SETUPS = {
    "bash": (PLAIN_BASH, "source <(truepeak completion bash)"),
    "bash-completion": (PLAIN_BASH, ". /usr/share/bash-completion/bash_completion; . <(truepeak completion bash)"),
    "zsh": (["zsh", "-f"], f"{ZSH_READY}; source <(truepeak completion zsh)"),
    "zsh-fpath": (["zsh", "-f"], f"truepeak completion zsh > bin/_truepeak; fpath+=$PWD/bin; {ZSH_READY}"),
}


@pytest.fixture
def home(machine):
    (machine.folder / "saved-run.json").touch()
    machine.env = {name: value for name, value in machine.env.items() if not name.startswith("XDG_")}
    machine.env |= {"HOME": str(machine.folder), "TERM": "dumb"}
    return machine.with_commands(**{"train-the-model": ""})


def answer_to(terminal, keys):
    os.write(terminal, keys.encode())
    screen = b""
    while not (answer := re.search(rb"<<(.*)>>\r\n", screen)):
        assert select.select([terminal], [], [], 60)[0], screen
        screen += os.read(terminal, 65536)
    return answer[1].decode()


@pytest.mark.parametrize("setup", SETUPS)
def test_tab_completes(home, setup):
    shell, loading = SETUPS[setup]
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    process = subprocess.Popen(["setsid", "--ctty", *shell], env=home.env, cwd=home.folder, **streams)
    try:
        # From here on the command only shows its last word.
        answer_to(ours, loading + """; truepeak() { printf '<''<%s>''>\\n' "${@: -1}"; }; truepeak ready\n""")
        assert {typed: answer_to(ours, f"truepeak {typed}\t\n") for typed in CASES} == CASES
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def offers_of_fish(home, lines):
    """Those that begin with the last word, since fish also lists looser matches."""
    script = 'truepeak completion fish | source; for line in $argv; complete -C "truepeak $line"; echo ==; end'
    outcome = home.call("fish", "--no-config", "-c", script, "--", *lines)
    assert outcome.err == ""
    return {
        typed: [
            word for word in re.findall(r"^[^\t\n]+", offers, re.MULTILINE) if word.startswith(typed.split(" ")[-1])
        ]
        for typed, offers in zip(lines, outcome.out.split("==\n")[:-1], strict=True)
    }


def test_fish_completes(home):
    expected = {typed: [] if typed.endswith(" " + word) else [word] for typed, word in CASES.items()}
    assert offers_of_fish(home, CASES) == expected


def test_every_flag_of_the_help_is_offered(home):
    offers = offers_of_fish(home, [f"{command} -" for command in COMMANDS])
    assert [set(flags) for flags in offers.values()] == [flags_in(help_of(command)) for command in COMMANDS]


def test_the_boards_and_metrics_on_offer_are_understood(home):
    boards, metrics, formats = offers_of_fish(home, ["spec ", "explain --metric ", "gemm --metric "]).values()
    forecast = home.run("predict", "--gpu", ",".join(boards), "--metric", "memory.copy", "--size", "1MiB").saved
    catalog = home.run("list", "--boards").saved
    assert sorted(each["board"] for each in forecast["predictions"]) == sorted(b["name"] for b in catalog["boards"])
    assert {"bf16", "gemm.fp8", "pcie.h2d"} <= set(metrics)
    assert "bf16" in formats
    for command, words in (("explain", metrics), ("gemm", formats)):
        for word in words:
            # A metric that is not understood would be refused first.
            assert os.strerror(errno.EISDIR) in home.run(command, "--metric", word, "--json", ".", save=False).err


def test_an_unknown_shell_is_refused(machine):
    outcome = machine.run("completion", "tcsh", save=False)
    assert (outcome.status, outcome.out) == (2, "")
    assert holds(outcome.err, "bash", "zsh", "fish")
    assert printed("completion", "BASH") == printed("completion", "bash")
