"""Launches that share the chip, and an L2 that outlives them."""

import os
import signal
import unittest
from collections.abc import Sequence

from test_streams import StreamTest, start

DEVICES = ("model", "lockstep")


def end_of(launch: dict[str, int]) -> int:
    return launch["start_cycle"] + launch["cycles"]


class OverlapTest(StreamTest):
    def assert_prints(self, case: str, wanted: str, configs: Sequence[str] = ("quad",)) -> None:
        for config in configs:
            for device in DEVICES:
                with self.subTest(f"{device} with {config}"):
                    child = start(f"overlap {case}", device=device, config=config)
                    self.assertEqual(self.finish(child), (wanted, ""))


class Launches(OverlapTest):
    def test_two_run_at_once_and_each_counts_its_own(self) -> None:
        self.assert_prints("alone_then_together", "1 1\n")
        alone, one, other = self.launches("overlap alone_then_together", "rtl", config="quad")
        self.assertEqual([line["overlapping_launches"] for line in (alone, one, other)], [0, 1, 1])
        self.assertLess(end_of(other) - one["start_cycle"], 1.2 * alone["cycles"])
        for name in "warp_instructions", "global_sectors", "instruction_misses":
            self.assertEqual((one[name], other[name]), (alone[name], alone[name]), name)

    def test_on_one_sm_they_take_turns(self) -> None:
        self.assert_prints("alone_then_together", "0 1\n", ["default"])
        _, one, other = self.launches("overlap alone_then_together", "rtl")
        self.assertEqual(other["start_cycle"], end_of(one))

    def test_a_higher_priority_takes_the_sms_as_blocks_end(self) -> None:
        launches = self.launches("overlap priority", "lockstep", config="quad")
        late, plain, long = sorted(launches, key=lambda line: line["stream"])
        self.assertGreater(late["start_cycle"], long["start_cycle"])
        self.assertLess(end_of(late), long["start_cycle"] + long["cycles"] / 2)
        self.assertGreater(plain["start_cycle"], long["start_cycle"] + long["cycles"] * 0.9)

    def test_no_priority_splits_a_grid_whose_blocks_meet(self) -> None:
        self.assert_prints("priority_beside_a_grid_that_meets", "cudaSuccess\n")

    def test_each_keeps_its_parameters_its_local_memory_and_its_text(self) -> None:
        wanted = ["kernel 1: 10 6 1", "kernel 2: 200 7 2", "kernel 3: 3000 8 3"]
        for device in DEVICES:
            printed, _ = self.finish(start("overlap own_things", device=device, config="quad"))
            self.assertEqual(sorted(printed.splitlines()), wanted)

    def test_large_parameters_outlast_a_launch_that_loads_none(self) -> None:
        self.assert_prints("large_parameters", "7\n")

    def test_no_allocation_takes_local_memory_that_is_in_use(self) -> None:
        printed, _ = self.finish(start("overlap allocate_beside_local_memory", config="ulx3s"))
        self.assertEqual(printed, "7 cudaSuccess\n")

    def test_two_hand_over_quickly(self) -> None:
        for device in DEVICES:
            child = start("overlap take_turns", device=device, config="quad", max_cycles=500_000)
            self.assertEqual(self.finish(child), ("100\n", ""))

    def test_textures_come_and_go_without_waiting(self) -> None:
        self.assert_prints("textures_beside_a_spinner", "7\n", ["default"])

    def test_a_signal_ends_a_child_that_was_forked_beside_one(self) -> None:
        self.assert_prints("terminate_a_forked_child", "1 cudaSuccess\n", ["default"])

    def test_a_fault_stops_the_others_and_a_reset_frees_their_sms(self) -> None:
        for device in DEVICES:
            child = start("overlap fault_beside_a_spinner", device=device, config="quad")
            printed, said = self.finish(child)
            self.assertEqual(printed.split(), ["cudaErrorLaunchFailure", "cudaSuccess"])
            self.assertRegex(said, "^heddle: crash ran a trap")
            self.assertNotIn("meet_all", said)

    def test_ctrl_c_says_where_the_warps_of_each_stand(self) -> None:
        child = start("overlap interrupt_two_spinners", device="rtl", config="quad")
        _, said = self.finish(child, -signal.SIGINT)
        self.assertEqual(said.count("thread mask 00000001"), 2, said)

    def test_random_work_gives_a_serial_result_and_the_same_cycles(self) -> None:
        overlapped: list[bool] = []

        def cycles(seed: int, pause: int, device: str) -> list[tuple[int, int, int]]:
            launches = self.launches(f"random_streams {seed} 1 60 {pause}", device, config="quad")
            overlapped.append(any(line["overlapping_launches"] for line in launches))
            return [(line["stream"], line["start_cycle"], line["cycles"]) for line in launches]

        for seed in range(int(os.environ["SEEDS"])):
            child = start(f"random_streams {seed} 4 300", config="quad")
            self.assertEqual(self.finish(child), ("0 wrong\n", ""))
        for seed in range(0, int(os.environ["SEEDS"]), 10):
            self.assertEqual(cycles(seed, 5000, "lockstep"), cycles(seed, 0, "rtl"))
        self.assertGreater(sum(overlapped), len(overlapped) / 2)


class Caches(OverlapTest):
    def test_the_l2_keeps_its_lines_but_for_those_that_the_host_changes(self) -> None:
        for case in "read_again", "read_managed_again":
            self.assert_prints(case, "-1\n", ["default", "quad"])
            _, _, again, changed = self.launches(f"overlap {case}", "rtl")
            self.assertEqual((again["l2_misses"], again["dram_read_bytes"]), (0, 0), case)
            self.assertEqual(changed["dram_read_bytes"], 256, case)

    def test_cold_launches_find_nothing(self) -> None:
        warm = self.launches("overlap read_again", "rtl")[2]
        _, first, again, _ = self.launches("overlap read_again", "lockstep", cold=1)
        self.assertGreater(again["dram_read_bytes"], 4096 * 4)
        self.assertEqual(again["l2_misses"], first["l2_misses"])
        self.assertGreater(again["cycles"], warm["cycles"])

    def test_a_copy_and_a_kernel_share_a_sector(self) -> None:
        self.assert_prints("copy_into_a_dirty_sector", "1\n", ["default", "quad"])

    def test_the_host_talks_to_a_kernel_whatever_is_managed(self) -> None:
        for case in "talk_through_managed_memory", "talk_beside_managed_memory":
            self.assert_prints(case, "5 0\n", ["default"])

    def test_the_host_writes_managed_memory_that_a_running_kernel_does_not_use(self) -> None:
        self.assert_prints("write_managed_meanwhile", "2\n" * 4)

    def test_a_kernel_that_loses_its_lines_to_the_host_is_still_seen_to_spin(self) -> None:
        child = start("overlap exit_while_polling_much_managed_memory", device="rtl")
        self.assertIn("take_turns was interrupted", self.finish(child)[1])


class Polling(OverlapTest):
    def test_what_came_before_a_host_function_has_ended(self) -> None:
        self.assert_prints("query_behind_a_host_function", "cudaSuccess\n", ["default"])

    def test_polls_take_simulated_time_and_so_does_a_long_silence(self) -> None:
        printed, _ = self.finish(start("overlap polls", device="rtl"))
        kernel_polls, copy_polls, after_silence = printed.split()
        self.assertGreater(int(kernel_polls), 1)
        self.assertEqual((int(copy_polls), after_silence), (5, "cudaSuccess"))


if __name__ == "__main__":
    unittest.main()
