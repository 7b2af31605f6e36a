"""Takes the pictures of the report that the README and the tutorial show."""

import shutil
import subprocess

from browser import Browser
from reports import BUILD, TOP, report

PICTURES = TOP / "docs/pictures"
TUTORIAL = BUILD / "programs/cuda/tutorial"


def photograph(page: Browser, name: str, first: str, last: str = "") -> None:
    path = PICTURES / f"{name}.png"
    page.photograph(path, first, last)
    if shutil.which("pngquant"):
        subprocess.run(["pngquant", "--force", "--nofs", "--output", path, "96", path], check=True)


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    page = Browser(width=1360)
    try:
        page.open(report("divergent.html", TUTORIAL / "divergent"))
        split, join = (f"view.timeline.warp.changes.at({at}).cycle" for at in (0, -1))
        page.evaluate(f"view.timeline.setRange({split} - 40, {join} + 12)")
        photograph(page, "report_lanes", "#timeline")

        page.open(report("slow.html", TUTORIAL / "slow"))
        page.choose("#kernel", "direct")
        photograph(page, "report_uncoalesced", "#verdict")
        photograph(page, "report_sectors", "#accesses")
        page.choose("#kernel", "tiled<32>")
        photograph(page, "report", "#verdict", "#listing")
        photograph(page, "report_banks", "#accesses")
        page.choose("#kernel", "tiled<33>")
        page.choose("#baseline", "tiled<32>")
        photograph(page, "report_comparison", "#comparison")
    finally:
        page.close()
    assert not page.problems, page.problems


if __name__ == "__main__":
    main()
