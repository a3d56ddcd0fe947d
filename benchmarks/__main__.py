"""Time everything beside its peer, in one run: python -m benchmarks [engine] [commands] [browser] [room].

It needs the `dev` extra and Chromium. `soak` is the ten-minute memory run, and goes only when named.
"""

import sys
from importlib import import_module

for name in sys.argv[1:] or ("engine", "commands", "browser", "room"):
    print(f"\n## {name}\n", flush=True)
    module, _, function = {"soak": "room:soak"}.get(name, name).partition(":")
    getattr(import_module(f"benchmarks.{module}"), function or "main")()
