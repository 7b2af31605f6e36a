// Occupancy with its limiter, and the traffic at each level of memory.

function drawOccupancy({ profile, run: { config } }) {
  const { achieved, block_warps: warps, resident_blocks: resident, blocks_allowed_by: allowed } =
    profile.occupancy;
  const blocks = profile.grid.reduce((a, b) => a * b);
  const sms = Math.max(1, Math.round(config.sms * smShare(profile)));
  const inGrid = Math.ceil(blocks / sms);
  const limits = [
    [`${config.warps} warp slots`, allowed.warps],
    [`${config.blocks} block slots`, allowed.blocks],
    profile.shared_bytes && [`${bytes(profile.shared_bytes)} shared a block`, allowed.shared_kib],
    [`${profile.registers} registers a thread`, allowed.registers],
    [`a grid of ${counted(blocks, "block")}`, inGrid],
  ].filter(Boolean);
  const least = Math.min(resident, inGrid);
  const possible = (Math.min(resident, blocks / sms) * warps) / config.warps; // some SMs may get fewer
  const limiter = limits.find(([, most]) => most === least);
  const scale = Math.min(Math.max(...limits.map(([, most]) => most)), 2 * config.blocks);
  return section("occupancy", "Occupancy",
    html("p", {}, `An SM holds ${counted(least, "block")} of ${counted(warps, "warp")} at once, limited by `,
      html("b", {}, limiter?.[0]), "."),
    note(`Grid (${profile.grid}), block (${profile.block})`,
      profile.launches > 1 ? ", in the longest launch." : "."),
    meters([
      ["Possible", possible, percent(possible)],
      ["Achieved", achieved, percent(achieved)],
    ]),
    html("h3", {}, "Blocks an SM that each allows"),
    meters(limits.map((limit) => [limit[0], limit[1] / scale, count(limit[1]), limit === limiter])));
}

function drawTraffic({ profile, run: { config } }) {
  const { counters, total } = profile;
  const stored = total.stored_sectors * SECTOR_BYTES;
  const cache = (level, written) => {
    const [hits, misses] = [counters[`${level}_hits`], counters[`${level}_misses`]];
    return [level.toUpperCase(), (hits + misses) * SECTOR_BYTES, written, ratio(hits, hits + misses)];
  };
  const levels = [
    cache("l1", stored),
    cache("l2", stored),
    config.l3 === "present" && cache("l3"),
    ["DRAM", counters.dram_read_bytes, counters.dram_write_bytes,
      ratio(counters.dram_row_hits, counters.dram_row_hits + counters.dram_row_misses)],
  ].filter(Boolean);
  const most = Math.max(1, ...levels.map(([, read, written = 0]) => read + written));
  return section("traffic", "Memory traffic",
    table(["Level", "", ">Read", ">Written", ">Hits"], levels.map(([name, read, written, hits]) =>
      html("tr", {}, html("td", {}, name),
        html("td", { style: "width: 40%" }, html("div", { class: "bar" },
          barPart(read / most, "result"), barPart((written ?? 0) / most, "memory"))),
        numberCell(bytes(read)), numberCell(written === undefined ? "" : bytes(written)),
        numberCell(percent(hits))))),
    legend([["var(--result)", "read"], ["var(--memory)", "written"]]),
    note("Stores pass through the L1 to the L2, which may write them back during a later launch. ",
      "DRAM's hits are in a row that is already open.",
      profile.overlapping_launches > 0 && " Its figures are for all launches together."),
    total.global_requests > 0 && html("p", {}, html("b", {}, "Global: "), `${counted(total.global_requests, "request")} for `,
      `${counted(total.global_sectors, "sector")}, of which scattering adds ${count(total.excess_sectors)}.`),
    total.shared_requests > 0 && html("p", {}, html("b", {}, "Shared: "), `${counted(total.shared_requests, "request")} in `,
      `${counted(total.shared_passes, "pass", "passes")}, of which conflicts add ${count(total.conflict_passes)}.`));
}
