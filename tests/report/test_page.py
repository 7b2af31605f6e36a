"""Uses the report's page in a browser, as a reader would."""

import re
import unittest

from browser import CHROMIUM, Browser
from reports import (
    AWKWARD_LINE,
    BUILD,
    CONFIG,
    FOLDER,
    LIMITERS,
    TOP,
    awkward,
    heddle,
    kernel_named,
    limiters,
    read,
    report,
)

# Each warp's cycles in each state, from the picture's data; and whether any cycle of it is missing.
SUM_WARPS = """(() => {
  const sums = { gaps: 0 };
  for (const { spans } of view.timeline.warps)
    spans.forEach(({ from, to, state }, i) => {
      sums[state.key] = (sums[state.key] ?? 0) + to - from;
      sums.gaps += i > 0 && spans[i - 1].to !== from;
    });
  return sums;
})()"""


@unittest.skipUnless(CHROMIUM, "Chromium is not installed")
class Page(unittest.TestCase):
    page: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def tearDown(self) -> None:
        problems, self.page.problems = self.page.problems, []
        self.assertEqual(problems, [])

    def show(self, kernel: str) -> None:
        self.page.open(limiters())
        self.page.choose("#kernel", kernel)

    def test_an_error_would_be_noticed(self) -> None:
        (FOLDER / "broken.html").write_text("<script>missing()</script>")
        self.page.open(FOLDER / "broken.html")
        self.assertIn("missing is not defined", str(self.page.problems.pop()))

    def test_every_kernel(self) -> None:
        self.page.open(limiters())
        for kernel in read(limiters())["kernels"]:
            self.page.choose("#kernel", kernel["name"])
            profile = kernel["profiles"][0]
            title = profile["findings"][0]["title"]
            self.assertEqual(self.page.text("h1"), f"{kernel['name']} is limited by {title}")
            for part in [".quote", ".source .chosen"]:
                self.assertIn(f" in {kernel['name']}", self.page.text(part))
            self.assertNotRegex(self.page.on("main", "node => node.innerHTML"), "NaN|undefined")

            sums = self.page.evaluate(SUM_WARPS)
            self.assertEqual(sums.pop("gaps"), 0)
            self.assertEqual(sums, {key: profile["counters"][key] for key in sums})
            self.assertEqual(sum(sums.values()), profile["total"]["warp_cycles"])

    def test_a_line_lights_its_assembly(self) -> None:
        self.show("gather")
        self.page.click(".source tr.blamed + tr")
        self.assertIn("out[i] = near + far", self.page.text(".source .chosen"))
        lit = "[...document.querySelectorAll('.assembly .chosen')].map(row => row.textContent)"
        self.assertRegex(" ".join(self.page.evaluate(lit)), "fadd.*st.global")
        self.assertIn("moves 4 sectors of 32 bytes to use 128 bytes", self.page.text("#accesses"))

    def test_banks_pass_by_pass(self) -> None:
        self.show("strided_stores")
        self.assertEqual(self.page.count("#accesses .pass"), 4)
        self.page.choose("#pass", "2")
        served = (
            "[...document.querySelectorAll('.pass [opacity=\"1\"] title')].map(t => t.textContent)"
        )
        self.assertEqual(self.page.evaluate(served), [f"lanes {lane}" for lane in range(8, 16)])

    def test_branches_and_predicates(self) -> None:
        self.show("two_arms")
        self.assertRegex(self.page.text("#branches"), r"% 2\).*a branch32diverges in 100%")
        self.show("short_arm")
        self.assertRegex(self.page.text("#branches"), r"% 4 == 0.*a predicate on .*differ in 100%")

    def test_zooming_to_a_split(self) -> None:
        self.show("two_arms")
        picture = "document.getElementById('lanes').toDataURL()"
        pictures = {self.page.evaluate(picture)}
        for control in ["#zoom-all", "#next-split", "#zoom-in"]:
            self.page.click(control)
            pictures.add(self.page.evaluate(picture))
        self.assertEqual(len(pictures), 4)
        self.page.evaluate("view.timeline.centreOn(view.timeline.shownSplit + 1, 24)")
        self.page.point_at("#lanes")
        self.assertRegex(self.page.text("#tip"), "threads 0x(55555555|aaaaaaaa)")

    @unittest.skipUnless(CONFIG == "large", "make verify-report-large runs it")
    def test_each_sm_shows_a_warp_of_its_own(self) -> None:
        self.show("two_arms")
        for sm in ["1", "0"]:
            self.page.choose("#sm", sm)
            self.assertRegex(self.page.text("#warp"), f"on SM {sm}, scheduler [0-3]")

    def test_comparing(self) -> None:
        before, after = (
            kernel_named(read(limiters(config)), "gather")["profiles"][0]["counters"]["cycles"]
            for config in ["ulx3s", "default"]
        )
        heading = f"{before / after:.2f} times as fast as gather in ulx3s.html"
        self.show("gather")
        self.page.pick_file("#other-report", LIMITERS)
        self.page.wait_for("#problem:not(:empty)")
        self.page.pick_file("#other-report", limiters("ulx3s"))
        self.page.wait_for("#comparison")
        self.assertEqual(self.page.text("#comparison h2"), heading)
        self.assertIn("lanes 8 → 32", self.page.text("#comparison"))

        heddle("compare", "ulx3s.html", "default.html", "-o", "both.html")
        self.page.open(FOLDER / "both.html")
        self.page.choose("#kernel", "gather")
        self.assertEqual(self.page.text("#comparison h2"), heading)

    def test_a_baseline_with_a_line_separator_and_no_dram_traffic(self) -> None:
        text = limiters().read_text().replace("// finds", "//\u2028finds")
        (FOLDER / "odd.html").write_text(re.sub(r'("dram_\w*bytes"):\d+', r"\1:0", text))
        self.show("arithmetic")
        self.page.pick_file("#other-report", FOLDER / "odd.html")
        self.page.wait_for("#comparison, #problem:not(:empty)")
        self.assertIn("1.00 times as fast", self.page.text("#comparison"))
        self.assertEqual(self.page.count("#roofline circle"), 1)

    def test_a_kernel_that_finds_all_in_the_caches(self) -> None:
        self.page.open(report("many.html", BUILD / "tests/report/launches", "300"))
        self.page.choose("#launch", "launch 2")
        self.assertRegex(self.page.text("#roofline"), "% of the arithmetic roof.*caches held all")

    def test_launches_that_overlap(self) -> None:
        program = TOP / "tests/inspect/overlap.cu"
        self.page.open(report("overlap.html", "--config", "quad", program, "twice"))
        self.page.choose("#launch", "launch 2")
        self.assertIn("with 1 other launch, which held 50% of the SMs", self.page.text("#overlap"))
        self.assertIn("for all launches", self.page.text("#traffic"))
        self.page.choose("#launch", "launch 3")
        self.assertEqual(self.page.count("#overlap"), 0)

    def test_a_report_from_before_launches_overlapped(self) -> None:
        newer = r'"(overlapping_launches|sm_share|dram_bytes)":[\d.]+,'
        (FOLDER / "old.html").write_text(re.sub(newer, "", limiters().read_text()))
        self.show("stream")
        wanted = [self.page.text(part) for part in ("#roofline p", "#occupancy")]
        heddle("compare", "old.html", "old.html", "-o", "olds.html")
        self.page.open(FOLDER / "olds.html")
        self.page.choose("#kernel", "stream")
        self.assertEqual([self.page.text(part) for part in ("#roofline p", "#occupancy")], wanted)

    def test_launches(self) -> None:
        self.page.open(report("many.html", BUILD / "tests/report/launches", "300"))
        self.assertIn("launch 100, the longest", self.page.text("#timeline"))
        self.page.choose("#launch", "launch 2")
        self.assertIn("block (3,1,1)", self.page.text("#occupancy"))
        self.page.open(report("none.html", BUILD / "tests/report/launches", "0"))
        self.assertIn("launched no kernel", self.page.text("main"))

    def test_text_stays_text(self) -> None:
        self.page.open(awkward())
        self.assertIn("script<int>", self.page.text("h1"))
        self.assertIn(AWKWARD_LINE, self.page.text(".source"))
        self.assertEqual(self.page.count("img"), 0)
