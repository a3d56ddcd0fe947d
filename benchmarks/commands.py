"""Each subcommand from start to exit, beside a script that trims the same file with LangChain."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.engine import seconds

PEER = "import json, sys; from benchmarks.peers import trim; trim(json.load(open(sys.argv[1])), 8000)"


def run(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return seconds(partial(subprocess.run, command, stdin=subprocess.DEVNULL, capture_output=True, check=True), 2)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for messages in (100, 1000, 10_000):
            file = Path(folder) / "chat.json"
            file.write_text(json.dumps(inputs.chat(messages)))
            peer = run("-c", PEER, file)
            print(f"{messages:,} messages; the peer script takes {peer:.2f} s")
            commands = {
                "--help": [],
                "count": [file],
                "fit": [file, "--window", 2000, "--reply", 0],
                "compare": [file, "--window", 2000, "--reply", 0],
                "cost": [file, "--window", 2000, "--reply", 0],
                "kv": ["gemma-3-27b", "--tokens", messages],
                "position": ["--questions", min(messages // 10, 200), "--prompts", Path(folder) / "prompts.jsonl"],
            }
            for name, arguments in commands.items():
                took = run("-m", "ctxlab", name, *arguments)
                print(f"  {name:10}{took:6.2f} s{took / peer:7.2f} of the peer's time", flush=True)
