"""Redraw the README's pictures: each from the first nwplot command that follows it.

The one beside geom_smooth needs Rscript with ggplot2.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[2]
PICTURE = re.compile(
    r'src="(docs/gallery/(?!beside)[^"]+)".*?(?:\$ |bin/)nwplot ([^\n]+)', re.DOTALL
)
BESIDE = [("seattle.csv", "date", "precipitation"), ("co2.csv", "date", "co2")]
GGPLOT = """
arguments <- commandArgs(TRUE)
rows <- read.csv(arguments[1])
rows$date <- as.Date(rows$date)
library(ggplot2)
figure <- ggplot(rows, aes(.data[[arguments[2]]], .data[[arguments[3]]])) +
  geom_point(size = 0.4) + geom_smooth() + ggtitle("geom_smooth()")
ggsave(arguments[4], figure, width = 6, height = 3.6, dpi = 150)
"""


def run(*command):
    subprocess.run(command, cwd=ROOT, check=True, stdin=subprocess.DEVNULL, capture_output=True)


def nwplot(arguments, picture):
    run(sys.executable, "-m", "nwplot", *shlex.split(arguments), "-o", picture)


for picture, arguments in PICTURE.findall((ROOT / "README.md").read_text(encoding="utf-8")):
    nwplot(arguments, picture)

sheet = Image.new("RGB", (1800, 540 * len(BESIDE)))
with tempfile.TemporaryDirectory() as folder:
    script, panel = Path(folder, "smooth.R"), Path(folder, "panel.png")
    script.write_text(GGPLOT)
    for row, (name, x, t) in enumerate(BESIDE):
        run("Rscript", script, f"sample_data/{name}", x, t, panel)
        sheet.paste(Image.open(panel), (0, 540 * row))
        nwplot(f"plot sample_data/{name} -x {x} -t {t} --size 6 3.6 --title 'nwplot plot'", panel)
        sheet.paste(Image.open(panel), (900, 540 * row))
sheet.save(ROOT / "docs/gallery/beside.png", optimize=True)
