// The opening: what limits the kernel, the line to look at, and the program's other kernels.

const UNITS = [
  ["issue", "Schedulers", "instruction_issue"],
  ["load_store", "Load-store unit", "load_store_unit"],
  ["crossbar", "Crossbar to the L2", "l2_bandwidth"],
  ["dram", "DRAM", "dram_bandwidth"],
];

const findingLink = (view, finding) =>
  link(finding.file ? placeName(finding) : `instruction ${finding.pc}`, () => view.goTo(finding.pc));

function drawOverlap(profile) {
  const { launches, overlapping_launches: others } = profile;
  if (!others) return undefined;
  const company = launches > 1 ? "Its launches shared the chip with others, which"
    : `It shared the chip with ${counted(others, "other launch", "other launches")}, which`;
  return html("p", { id: "overlap" }, html("b", {}, "Not alone. "),
    `${company} held ${percent(1 - smShare(profile))} of the SMs' time. `,
    "The figures here leave those SMs out, but the L2 and DRAM serve all launches.");
}

function drawLimiter(view) {
  const { kernel, profile } = view;
  const [first, ...others] = profile.findings;
  const ending = profile.fault !== "none" && html("p", { class: "bad" },
    `A launch ended early (${profile.fault.replaceAll("_", " ")}). These figures are of what ran.`);
  if (!first) return html("div", {}, html("h1", {}, `${kernel.name} issued no instruction`), ending);
  return html("div", {},
    html("h1", {}, html("code", {}, kernel.name), " is limited by ", html("em", {}, first.title)),
    ending,
    html("div", { class: "quote" }, "Look at ", findingLink(view, first),
      html("code", {}, sourceText(kernel, first)?.trim() ?? kernel.code[first.pc].text)),
    html("p", {}, first.evidence),
    html("p", {}, html("b", {}, "What to try. "), first.advice),
    drawOverlap(profile),
    others.length > 0 && html("h3", {}, "Also"),
    others.map((finding) => html("details", {},
      html("summary", {}, `${finding.title[0].toUpperCase()}${finding.title.slice(1)}, at `,
        findingLink(view, finding)),
      note(`${finding.evidence} ${finding.advice}`))));
}

function drawVitals({ profile }) {
  const { counters, total } = profile;
  const tile = (figure, label) => html("div", {}, html("b", {}, figure), html("span", {}, label));
  const isBound = (limiter) => profile.findings.some((finding) => finding.limiter === limiter);
  return html("div", {},
    html("div", { class: "tiles" },
      tile(count(counters.cycles),
        profile.launches > 1 ? `cycles, ${count(profile.launches)} launches` : "cycles"),
      tile(decimal(ratio(total.warp_instructions, counters.cycles), 2), "instructions a cycle"),
      tile(decimal(activeLanes(total) ?? 0), "of 32 lanes active"),
      tile(percent(profile.occupancy.achieved), "occupancy")),
    html("h3", {}, "How busy each unit is"),
    meters(UNITS.map(([key, label, limiter]) =>
      [key === "dram" && profile.overlapping_launches ? "DRAM, for all launches" : label,
        profile.busy[key], percent(profile.busy[key]), isBound(limiter)])),
    html("h3", {}, "Where the warps' time goes"),
    stateBar(total, total.warp_cycles, "tall"),
    stateLegend(total, (cycles) => percent(cycles / total.warp_cycles)));
}

const drawVerdict = (view) => html("section", { id: "verdict" },
  html("div", { class: "columns" }, drawLimiter(view), drawVitals(view)));

function drawKernels(view) {
  const { kernels, omitted_launches: omitted } = view.run;
  if (kernels.length < 2 && !omitted) return undefined;
  const cyclesOf = (kernel) => kernel.profiles[0].counters.cycles;
  const all = sum(kernels, cyclesOf);
  const rows = [...kernels].sort((a, b) => cyclesOf(b) - cyclesOf(a)).map((kernel) => {
    const { launches, findings: [finding] } = kernel.profiles[0];
    return clickableRow(() => view.showKernel(kernel), { class: kernel === view.kernel && "chosen" },
      html("td", { class: "code wide", title: kernel.name }, kernel.name),
      numberCell(count(launches)),
      numberCell(count(cyclesOf(kernel))),
      html("td", {}, html("div", { class: "bar track" }, barPart(cyclesOf(kernel) / all, "result"))),
      html("td", { style: "white-space: nowrap" }, finding?.title),
      html("td", { class: "code" }, finding && placeName(finding)));
  });
  return section("kernels", "All kernels",
    omitted > 0 && note(`The report leaves out ${counted(omitted, "launch", "launches")}.`),
    html("div", { class: "scrolls", style: "max-height: 240px" },
      table(["Kernel", ">Launches", ">Cycles", "Share", "Limited by", "At"], rows)));
}
