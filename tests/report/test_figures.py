"""The report's findings and figures, as its JSON gives them."""

import json
import re
import unittest
from typing import Any

from reports import (
    AWKWARD_LINE,
    BUILD,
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

SAXPY = (str(TOP / "programs/saxpy.s"), "a=2", "x=f32:32", "y=f32:32", "n=32")
COUNTED_TWICE = [
    "warp_instructions",
    "thread_instructions",
    *(f"stall_{cause}" for cause in ["not_picked", "fetch", "result", "memory", "queue"]),
    "stall_branch",
    "stall_barrier",
    "divergent_branches",
    "shared_requests",
    "shared_passes",
    "global_requests",
    "global_sectors",
]


def blamed(name: str) -> tuple[Any, Any]:
    """The kernel's profile, and the figures of the line that its limiter names."""
    profile = kernel_named(read(limiters()), name)["profiles"][0]
    number = profile["findings"][0]["line"]
    return profile, next(line for line in profile["lines"] if line["line"] == number)


class Findings(unittest.TestCase):
    def test_each_limiter_and_line(self) -> None:
        wanted = {
            marker[2]: (marker[1], number)
            for number, text in enumerate(LIMITERS.read_text().splitlines(), 1)
            if (marker := re.search(r"// finds (\w+) in (\w+)", text))
        }
        found = {}
        for kernel in read(limiters())["kernels"]:
            finding = kernel["profiles"][0]["findings"][0]
            found[kernel["name"]] = (finding["limiter"], finding["line"])
        self.assertEqual(found, wanted)

    def test_lines_add_up_to_the_counters(self) -> None:
        for config in ["default", "ulx3s"]:
            for kernel in read(limiters(config))["kernels"]:
                profile = kernel["profiles"][0]
                for key in COUNTED_TWICE:
                    for rows in profile["lines"], profile["instructions"]:
                        total = sum(row.get(key, 0) for row in rows)
                        self.assertEqual(total, profile["counters"][key], (config, key))

    def test_a_stride_of_four_words(self) -> None:
        profile, line = blamed("strided_stores")
        requests = 16 * 64
        self.assertEqual(line["shared_requests"], requests)
        self.assertEqual(line["conflict_passes"], 3 * requests)
        drawn = next(a for a in profile["accesses"] if a["pc"] == profile["findings"][0]["pc"])
        first = drawn["lanes"][0][1]
        self.assertEqual(drawn["lanes"], [[i, first + 16 * i, i // 8] for i in range(32)])

    def test_sectors_of_a_gather(self) -> None:
        _, line = blamed("gather")
        self.assertEqual((line["global_sectors"], line["excess_sectors"]), (128 * 32, 128 * 28))

    def test_idle_lanes_are_charged_to_their_branch(self) -> None:
        profile, line = blamed("two_arms")
        total = profile["total"]
        self.assertEqual(line["divergent_branches"], 32)
        idle = 32 * total["warp_instructions"] - total["thread_instructions"]
        self.assertEqual(line["idled_lanes"], idle)

    def test_occupancy(self) -> None:
        profile, _ = blamed("greedy_block")
        self.assertEqual(profile["occupancy"]["blocks_allowed_by"]["shared_kib"], 1)
        self.assertIn("bytes of shared memory", profile["findings"][0]["evidence"])
        self.assertIn("only 1 block of 1 warp", blamed("one_warp")[0]["findings"][0]["evidence"])

    def test_roofline(self) -> None:
        roofline = blamed("arithmetic")[0]["roofline"]
        self.assertEqual((roofline["operations"], roofline["peak_operations"]), (2048 * 400, 64))


class Files(unittest.TestCase):
    def test_it_changes_no_cycle(self) -> None:
        heddle("run", "--stats", "plain.jsonl", *SAXPY)
        plain = json.loads((FOLDER / "plain.jsonl").read_text())
        path = report("saxpy.json", *SAXPY)
        counters = json.loads(path.read_text())["runs"][0]["kernels"][0]["profiles"][0]["counters"]
        self.assertEqual(counters, {key: plain[key] for key in counters})

    def test_many_launches(self) -> None:
        path = report("many.html", BUILD / "tests/report/launches", "300")
        total, *kept = read(path)["kernels"][0]["profiles"]
        self.assertEqual([profile["launch"] for profile in kept], [1, 2, 3, 4, 5, 6, 7, 100])
        self.assertEqual(total["launches"], 300)
        self.assertEqual(total["total"]["global_sectors"], total["counters"]["global_sectors"])
        self.assertLess(path.stat().st_size, 400_000)

    def test_one_launch_from_a_cycle(self) -> None:
        options = ("--only-launch", "100", "--from-cycle", "900")
        path = report("one.json", *options, BUILD / "tests/report/launches", "101")
        (profile,) = read(path)["kernels"][0]["profiles"]
        self.assertEqual((profile["launch"], profile["history"]["first_cycle"]), (100, 900))

    def test_a_launch_that_is_cut_short(self) -> None:
        path = report("cut.html", "--max-cycles", "300", *SAXPY, status=4)
        profile = read(path)["kernels"][0]["profiles"][0]
        self.assertEqual(profile["fault"], "timeout")
        self.assertEqual(profile["total"]["stall_fetch"], profile["counters"]["stall_fetch"])

    def test_awkward_text(self) -> None:
        kernel = read(awkward())["kernels"][0]
        self.assertEqual(kernel["name"], "script<int>")
        path = str(FOLDER / "a</script> 'é' <!--/k.cu")
        self.assertEqual(kernel["sources"][path]["2"], "\t" + AWKWARD_LINE)
        self.assertEqual(awkward().read_text().count("</script>"), 2)

    def test_results_outlive_a_report_that_cannot_be_written(self) -> None:
        done = heddle("run", "--report", "/dev/full", "--out", "y", *SAXPY, status=2)
        self.assertIn("no report: cannot write /dev/full: No space left", done.stderr)
        self.assertEqual(done.stdout.split().count("0"), 32)

    def test_a_run_with_no_launch_spares_the_last_report(self) -> None:
        heddle("run", "--report", "kept.html", *SAXPY)
        kept = (FOLDER / "kept.html").read_bytes()
        done = heddle("run", "--report", "kept.html", "--only-kernel", "absent", *SAXPY, status=2)
        self.assertIn("kept.html is left as it was", done.stderr)
        self.assertEqual((FOLDER / "kept.html").read_bytes(), kept)

    def test_the_model_is_refused(self) -> None:
        done = heddle("run", "--device", "model", "--report", "m.html", *SAXPY, status=2)
        self.assertIn("use rtl", done.stderr)

    def test_compare(self) -> None:
        before, after = limiters("ulx3s"), limiters()
        cycles = [
            kernel_named(read(path), "arithmetic")["profiles"][0]["counters"]["cycles"]
            for path in (before, after)
        ]
        printed = heddle("compare", before, after).stdout
        self.assertIn(f"arithmetic: {cycles[0] / cycles[1]:.2f} times as fast", printed)
        (FOLDER / "half.html").write_bytes(after.read_bytes()[:200_000])
        for bad in [FOLDER / "half.html", LIMITERS]:
            self.assertIn("not a whole report", heddle("compare", bad, after, status=2).stderr)
        self.assertIn(
            "another name", heddle("compare", before, after, "-o", after, status=2).stderr
        )
