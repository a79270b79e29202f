"""Redraw each picture in the README with the first nwplot command that follows it."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PICTURE = re.compile(r'src="(docs/gallery/[^"]+)".*?(?:\$ |bin/)nwplot ([^\n]+)', re.DOTALL)

for picture, arguments in PICTURE.findall((ROOT / "README.md").read_text(encoding="utf-8")):
    command = [sys.executable, "-m", "nwplot", *shlex.split(arguments), "-q", "-o", picture]
    subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    print(picture)
