"""Where the survey reads and writes."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
FACTS = ROOT / "resources/targets/tfjs"
WORK = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opscope-tests/survey"
CLI = Path(os.environ.get("OPSCOPE_CLI") or ROOT / "build/release/bin/opscope-cli")
TRAITS_PROGRAM = ROOT / "build/release/test-bin/tfjs-traits"
