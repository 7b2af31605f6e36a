// Keeps what is chosen, and draws the controls and the sections for it.

const report = JSON.parse(document.getElementById("data").textContent);
const runs = [...report.runs]; // the first is shown, and the others are baselines
let view;

const launchName = ({ launch, launches }) =>
  (launch ? `launch ${count(launch)}` : `all ${count(launches)} launches`);

function listBaselines() {
  return runs.flatMap((run) => run.kernels.flatMap((kernel) => kernel.profiles.map((profile) => {
    const name = kernel.name + (kernel.profiles.length > 1 ? `, ${launchName(profile)}` : "") +
      (run === runs[0] ? "" : ` in ${run.name}`);
    return { run, kernel, profile, name };
  })));
}

// In the latest other run: the kernel of the same name, or its only one.
function counterpart(kernel) {
  if (runs.length < 2) return undefined;
  const { kernels } = runs.at(-1);
  const twin = kernels.find(({ name }) => name === kernel.name) ?? (kernels.length === 1 && kernels[0]);
  return listBaselines().find((baseline) => baseline.kernel === twin);
}

async function openBaseline(file) {
  const text = await file.text();
  const data = text.match(/id="data">([^<]*)/)?.[1] ?? text; // document.c escapes every "<" in it
  try {
    const other = JSON.parse(data);
    if (other.heddle_report !== report.heddle_report || !other.runs[0].kernels.length) throw new Error();
    runs.push({ ...other.runs[0], name: file.name });
  } catch {
    document.getElementById("problem").textContent =
      `${file.name} is not a report of any kernel from this version of Heddle.`;
    return;
  }
  show(view.kernel, view.profile,
    counterpart(view.kernel) ?? listBaselines().find(({ run }) => run === runs.at(-1)));
}

function saveJson() {
  const href = URL.createObjectURL(new Blob([JSON.stringify(report)], { type: "application/json" }));
  html("a", { href, download: "report.json" }).click();
}

function drawControls({ run, kernel, profile, baseline }) {
  const baselines = listBaselines().filter((other) => other.profile !== profile);
  const picker = html("input", { id: "other-report", type: "file", accept: ".html,.json", hidden: true,
    onchange: (event) => openBaseline(event.target.files[0]) });
  const { sms, schedulers, lanes } = run.config;
  return [
    html("span", { class: "brand" }, html("b", {}, "Heddle"), ` ${run.name} `,
      html("span", { class: "note" }, `on ${counted(sms, "SM")} of ${schedulers} × ${lanes} lanes`)),
    html("span", { id: "problem", class: "bad" }),
    run.kernels.length > 1 && menu("kernel", "Kernel", run.kernels.map(({ name }) => name),
      run.kernels.indexOf(kernel), (index) => show(run.kernels[index])),
    kernel.profiles.length > 1 && menu("launch", "Showing", kernel.profiles.map(launchName),
      kernel.profiles.indexOf(profile), (index) => show(kernel, kernel.profiles[index], baseline)),
    baselines.length > 0 && menu("baseline", "Compare with", ["nothing", ...baselines.map(({ name }) => name)],
      1 + baselines.findIndex((other) => other.profile === baseline?.profile),
      (index) => show(kernel, profile, baselines[index - 1] ?? null)),
    picker,
    html("button", { onclick: () => picker.click() }, "Compare with a file…"),
    html("button", { onclick: saveJson }, "Save JSON"),
  ];
}

function show(kernel, profile = kernel.profiles[0], baseline = counterpart(kernel)) {
  const listeners = [];
  const choose = (place, pc) => listeners.forEach((listener) => listener(place, pc));
  view = {
    run: runs[0], kernel, profile, baseline, choose,
    figuresAt: new Map(profile.instructions.map((figures) => [figures.pc, figures])),
    onChoice: (listener) => listeners.push(listener),
    showKernel: (other) => show(other),
    goTo(pc) {
      choose(kernel.code[pc].place, pc);
      document.getElementById("listing").scrollIntoView();
    },
  };
  document.title = `${kernel.name}: Heddle report`;
  refill(document.getElementById("controls"), drawControls(view));
  refill(document.getElementById("sections"),
    [drawVerdict, drawComparison, drawKernels, drawListing, drawAccesses, drawBranches, drawTimeline]
      .map((draw) => draw(view)),
    html("div", { class: "columns" }, drawOccupancy(view), drawTraffic(view), drawRoofline(view)));
  const pc = profile.findings[0]?.pc ?? 0;
  choose(kernel.code[pc].place, pc);
  view.timeline.draw();
}

if (runs[0].kernels.length) {
  show(largest(runs[0].kernels, ({ profiles }) => profiles[0].counters.cycles));
  addEventListener("resize", () => view.timeline.draw());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => view.timeline.draw());
} else {
  refill(document.getElementById("controls"), html("b", {}, "Heddle"));
  refill(document.getElementById("sections"), section("verdict", `${runs[0].name} launched no kernel`));
}
