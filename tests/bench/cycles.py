"""How well the GPU uses its cycles. Every figure is exact. Usage: cycles.py BUILD"""

from workloads import APPLICATIONS, CONFIG, heading, row, run

COPIED_KIB = 4096


def report_product(
    kernel: str,
    size: int,
    products: tuple[float, float] | None = None,
    issues: tuple[float, float] | None = None,
    lengths: tuple[float, float] | None = None,
) -> None:
    product = run(f"matmul {kernel} {size}")
    cycles = product.total("cycles")
    row(f"{kernel}, N={size}: multiply-adds a cycle", size**3 / cycles, products)
    row("  warp instructions a cycle", product.total("warp_instructions") / cycles, issues)
    row("  instructions a multiply-add", product.total("thread_instructions") / size**3, lengths)


def report_copy(width: int, targets: tuple[float, float] | None = None) -> None:
    """Only the bytes that the copy needs count, whatever else DRAM moved."""
    copy = run(f"copy {width} {COPIED_KIB}")
    needed = 2 * COPIED_KIB * 1024
    moved = copy.total("dram_read_bytes") + copy.total("dram_write_bytes")
    share = 100 * copy.total("dram_utilization") * needed / moved
    row(f"copy, {width} bytes a thread: % of DRAM's peak", share, targets)


def main() -> None:
    heading(f"In cycles, on {CONFIG}")
    report_product("naive", 128, products=(6, 8), issues=(0.85, 0.97), lengths=(4.5, 4))
    report_product("tiled", 128)
    report_product("blocked", 256, products=(22, 28))
    add = run("add 10000000")
    row("vector_add: cycles for 10,000,000", add.total("cycles"), (5.5e6, 4.4e6))
    row("  instructions a warp", add.total("warp_instructions") / (10_000_000 / 32), (15, 10))
    report_copy(16, (85, 90))
    report_copy(4)
    for name in APPLICATIONS:
        application = run(name)
        cycles = application.total("cycles")
        row(f"{name}: cycles", cycles)
        row("  warp instructions a cycle", application.total("warp_instructions") / cycles)


if __name__ == "__main__":
    main()
