// Source and assembly side by side, and the details of the chosen line.

const FIGURE_HEADINGS = [">Time", "Spent on", ">Lanes", ">Passes", ">Sectors"];
const MOST_ASSEMBLY_ROWS = 3000; // of a longer kernel, just the chosen line's are shown

function figureCells(figures, total, longest) {
  if (!figures) return html("td", { colspan: FIGURE_HEADINGS.length });
  const markIf = (waste, whole) => (waste > whole / 4 ? "bad" : "");
  const lanes = activeLanes(figures);
  return [
    html("td", { class: "number", title: `${count(figures.warp_cycles)} warps' cycles` },
      percent(figures.warp_cycles / total.warp_cycles, 1)),
    html("td", {}, stateBar(figures, longest)),
    numberCell(decimal(lanes), markIf(WARP_SIZE - lanes, WARP_SIZE)),
    numberCell(decimal(passesARequest(figures)), markIf(figures.conflict_passes, figures.shared_passes)),
    numberCell(decimal(sectorsARequest(figures)), markIf(figures.excess_sectors, figures.global_sectors)),
  ];
}

// Every line that is quoted or has code, file by file, as { file, line, place }.
function listLines(kernel) {
  const files = new Map();
  const quoted = (file) => Object.keys(kernel.sources[file] ?? {}).map((number) => [+number, undefined]);
  kernel.places.forEach(({ file, line }, place) => {
    if (!files.has(file)) files.set(file, new Map(quoted(file)));
    files.get(file).set(line, place);
  });
  return [...files].flatMap(([file, lines]) =>
    [...lines].sort(([a], [b]) => a - b).map(([line, place]) => ({ file, line, place })));
}

function sourceRows(view, choose) {
  const { kernel, profile } = view;
  const figuresAt = new Map(profile.lines.map((line) => [line.place, line]));
  const longest = largest(profile.lines, (line) => line.warp_cycles)?.warp_cycles;
  const blamed = kernel.code[profile.findings[0]?.pc]?.place;
  const divider = (text, title) =>
    html("tr", { class: "idle" }, html("td"), html("td", { colspan: 6, title }, text));
  return listLines(kernel).map((at, index, all) => {
    const before = all[index - 1];
    const figures = figuresAt.get(at.place);
    const cells = [
      numberCell(at.line || "", "note"),
      html("td", { class: "code wide" },
        sourceText(kernel, at) ?? (at.file ? "(the source was not found)" : "")),
      figureCells(figures, profile.total, longest),
    ];
    const style = at.place === blamed ? "blamed" : !figures && "idle";
    return [
      before?.file !== at.file ? divider(html("b", {}, at.file ? fileName(at.file) : placeName(at)), at.file)
        : before.line + 1 < at.line && divider("⋮"),
      at.place === undefined ? html("tr", { class: "idle" }, cells)
        : clickableRow(() => choose(at.place), { class: style, "data-place": at.place }, cells),
    ];
  });
}

function assemblyRows(view, pcs, choose) {
  const { kernel, profile } = view;
  const longest = largest(profile.instructions, (figures) => figures.warp_cycles)?.warp_cycles;
  return pcs.map((pc) => {
    const { text, place } = kernel.code[pc];
    const figures = view.figuresAt.get(pc);
    const style = pc === profile.findings[0]?.pc ? "blamed" : !figures && "idle";
    return clickableRow(() => choose(place, pc), { class: style, "data-place": place, "data-pc": pc },
      numberCell(pc, "note"),
      html("td", { class: "code wide", title: text }, text),
      figureCells(figures, profile.total, longest));
  });
}

function drawLineDetail({ kernel, profile }, place) {
  const line = profile.lines.find((figures) => figures.place === place);
  const title = html("h3", {}, placeName(kernel.places[place]));
  if (!line) return [title, note("No warp came here.")];
  const facts = [
    `${counted(line.warp_cycles, "cycle")} of warps' time`,
    line.divergent_branches && counted(line.divergent_branches, "split"),
    line.shared_requests && `${counted(line.shared_requests, "shared request")} with ` +
      `${counted(line.conflict_passes, "pass", "passes")} lost to conflicts`,
    line.global_requests &&
      `${counted(line.global_requests, "global request")} for ${counted(line.global_sectors, "sector")}`,
    line.loads && `a load takes ${count(line.load_cycles / line.loads)} cycles, and warps wait ` +
      `${count(line.awaited_cycles)} for them in all`,
  ];
  return [title, html("div", {}, facts.filter(Boolean).join("; "), "."), stateLegend(line, count)];
}

function bringIntoView(pane, row) {
  if (!row) return;
  const top = row.offsetTop - pane.scrollTop;
  if (top < 48 || top > pane.clientHeight - 48) pane.scrollTop = row.offsetTop - pane.clientHeight / 3;
}

function drawListing(view) {
  const { code } = view.kernel;
  const source = html("div", { class: "scrolls source" },
    table([">", "Source", ...FIGURE_HEADINGS], sourceRows(view, view.choose)));
  const assembly = html("div", { class: "scrolls assembly" });
  const detail = html("div", { id: "line-detail" });
  const showAssembly = (pcs) => refill(assembly,
    table([">", "Assembly", ...FIGURE_HEADINGS],
      assemblyRows(view, pcs.slice(0, MOST_ASSEMBLY_ROWS), view.choose)));
  if (code.length <= MOST_ASSEMBLY_ROWS) showAssembly(range(code.length));

  view.onChoice((place, pc) => {
    if (code.length > MOST_ASSEMBLY_ROWS)
      showAssembly(range(code.length).filter((at) => code[at].place === place));
    for (const pane of [source, assembly]) {
      for (const row of pane.querySelectorAll("[data-place]"))
        row.classList.toggle("chosen", +row.dataset.place === place);
      bringIntoView(pane, pane.querySelector(`[data-pc="${pc}"]`) ?? pane.querySelector(".chosen"));
    }
    refill(detail, drawLineDetail(view, place));
  });
  return section("listing", "Source and assembly",
    note("Time is charged where warps stand. Lanes are those active, of 32. ",
      "Passes (shared memory) and sectors (global) are for each request."),
    stateLegend(), html("div", { class: "panes" }, source, assembly), detail);
}
