"""The timeline, the text trace and --watch."""

import json
from itertools import pairwise

from looking import PATHS, LookingTest, place_of, program, read_timeline

VALUES = """.kernel values
.param f32 *x
        s2r r0, %laneid
        cvt.f32.u32 r1, r0
        fmul r1, r1, 0.1
        popc r0, r0
        isetp.eq p0, r0, 1
    @p0 st.global [x + r0*4], r1
        ld.global.b128 r4, [x]
        exit
.end
"""


class Timeline(LookingTest):
    def test_it_keeps_to_the_format_and_agrees_with_the_counters(self) -> None:
        self.heddle("run", "--trace", "t", "--stats=s", program())
        spans, counters = read_timeline(self.folder / "t")
        launches = [json.loads(line) for line in (self.folder / "s").read_text().splitlines()]
        for track in spans.values():
            self.assertTrue(all(a[1] <= b[0] for a, b in pairwise(track)), track)
        copies = [span.name for span in spans["Host: Copies"]]
        self.assertEqual(copies, ["copy to device", "copy to host"])
        self.assertEqual(
            [span[:2] for span in spans["Host: Launches"]],
            [(f["start_cycle"], f["start_cycle"] + f["cycles"]) for f in launches],
        )
        blocks = [span.name for span in spans["SM 0: Block slot 1"]]
        self.assertEqual(blocks, ["scale<double>: block (1,0,0)"])
        for track_name, figure in [
            ("SM 0: warps resident", "warp_cycles"),
            ("SM 0: warps stalled: memory", "stall_memory"),
            ("Memory: DRAM bytes read a cycle", "dram_read_bytes"),
        ]:
            area = sum((b[0] - a[0]) * a[1] for a, b in pairwise(counters[track_name]))
            wanted = sum(launch[figure] for launch in launches)
            self.assertAlmostEqual(area, wanted, delta=wanted / 100)

    def test_the_model_has_copies_and_launches(self) -> None:
        self.heddle("run", "--trace", "t", "--device", "model", program(), "wild", status=1)
        events = json.loads((self.folder / "t").read_text())["traceEvents"]
        self.assertEqual(sum(event["ph"] == "X" for event in events), 6)
        self.assertIn(place_of("// wild"), events[-1]["args"]["message"])


class TextTrace(LookingTest):
    def lines(self, *words: str) -> list[list[str]]:
        self.heddle("run", "--text-trace", "x", *words)
        text = (self.folder / "x").read_text()
        return [line.split("\t") for line in text.splitlines() if line[0] != "#"]

    def test_values_are_the_same_on_any_machine(self) -> None:
        (self.folder / "k.s").write_text(VALUES)
        traces = []
        for config in ("default", "ulx3s"):
            lines = self.lines("--config", config, "--block", "20", "k.s", "x=f32:4")
            traces.append([line[1:] for line in lines])
        self.assertEqual(traces[0], traces[1])
        lines = self.lines("--only-thread", "15-16", "--block", "20", "k.s", "x=f32:4")
        self.assertEqual(lines[0][1:7], ["0,0,0", "0", "00018000", "0", "k.s:3", "s2r r0, %laneid"])
        self.assertEqual(
            [line[7] for line in lines[:-2]],
            [
                "r0=[15 16]",
                "r1=[15.0 16.0] <- r0=[15 16]",
                "r1=[1.5 1.6] <- r1=[15.0 16.0]",
                "r0=[4 1] <- r0=[15 16]",
                "p0=[0 1] <- r0=[4 1]",
                "guard=00010000 <- r1=0x3fcccccd at=0x200080000004",
            ],
        )
        self.assertRegex(lines[-2][7], r"^r4=0 r5=0x3\w+ r6=0 r7=0 at=0x200080000000$")

    def test_filters_and_the_count_of_instructions(self) -> None:
        launch = ("--stats=s", "--grid", "3", "--block", "60", PATHS)
        lines = self.lines(*launch)
        figures = json.loads((self.folder / "s").read_text())
        self.assertEqual(len(lines), figures["warp_instructions"])
        active = sum(int(line[3], 16).bit_count() for line in lines)
        self.assertEqual(active, figures["thread_instructions"])
        self.assertEqual(
            self.lines("--only-block", "2", "--only-warp", "1", *launch),
            [line for line in lines if line[1:3] == ["2,0,0", "1"]],
        )


class Watch(LookingTest):
    def stores(self, elements: str) -> list[str]:
        return self.heddle("run", "--watch", elements, program()).stderr.splitlines()

    def test_an_element_is_followed_from_kernel_to_kernel(self) -> None:
        lines = self.stores("out[3]")
        self.assertEqual(
            [line.partition(" at /")[0] for line in lines],
            [
                "heddle: out[3] = 4.5 in scale<double>",
                "heddle: out[3] = -7.0 in finish",
                "heddle: out[3] gets 1 byte at its byte 1: 9 in finish",
                "heddle: out[3] = 1.5 in scale<double>",
                "heddle: out[3] = 1.5 in scale<double>",
            ],
        )
        self.assertIn(place_of("it's") + ", block (0,0,0), thread (3,0,0), launch 1", lines[0])

    def test_variables_positions_and_names_that_are_not_there(self) -> None:
        said = "\n".join(self.stores("total,1[2]:u64,in[0],nothing[1]"))
        self.assertIn("total gets an atomic cas of 0 for 5000000000 in finish", said)
        self.assertIn(f"1[2] = {0x4008 << 48} in scale", said)
        self.assertIn("no thread stored to in[0]", said)
        self.assertIn("no launch had a buffer or a variable 'nothing'", said)
