// The report's figures, and how they are named and printed.

// In the order of the hardware's warp states, from `issuing` on.
const STATES = [
  ["issuing", "warp_instructions", "issuing", "The warp issues an instruction."],
  ["ready", "stall_not_picked", "not picked", "It could issue, but another warp does, or its unit is busy."],
  ["fetch", "stall_fetch", "fetch", "It waits for its next instruction."],
  ["result", "stall_result", "result", "It waits for an arithmetic result."],
  ["memory", "stall_memory", "memory", "It waits for a load, an atomic or a fence."],
  ["queue", "stall_queue", "queue", "It waits for room in the load-store unit."],
  ["branch", "stall_branch", "branch", "It waits for a branch, or for the divergence stack."],
  ["barrier", "stall_barrier", "barrier", "It waits for other threads."],
].map(([name, key, label, meaning]) => ({ name, key, label, meaning }));

const SECTOR_BYTES = 32;
const WARP_SIZE = 32;

const sum = (items, of = (item) => item) => items.reduce((total, item) => total + (of(item) || 0), 0);
const largest = (items, of) =>
  items.reduce((best, item) => (of(item) > of(best) ? item : best), items[0]);
const range = (length) => Array.from({ length }, (_, index) => index);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const ratio = (part, whole) => (whole ? (part || 0) / whole : undefined);

const count = (number) => Math.round(number || 0).toLocaleString("en-US");
const counted = (number, noun, plural = `${noun}s`) => `${count(number)} ${number === 1 ? noun : plural}`;
const decimal = (number, digits = 1) => (number === undefined ? "" : number.toFixed(digits));
const percent = (share, digits = 0) => (share === undefined ? "" : `${(100 * share).toFixed(digits)}%`);
const hex = (number) => `0x${number.toString(16).padStart(8, "0")}`;

function bytes(number) {
  const power = clamp(Math.floor(Math.log2(number || 1) / 10), 0, 3);
  return `${decimal(number / 1024 ** power, power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

const activeLanes = (figures) => ratio(figures.thread_instructions, figures.warp_instructions);
const passesARequest = (figures) => ratio(figures.shared_passes, figures.shared_requests);
const sectorsARequest = (figures) => ratio(figures.global_sectors, figures.global_requests);

// A report that was made when launches never overlapped has neither figure.
const dramBytes = ({ roofline, counters }) =>
  roofline.dram_bytes ?? counters.dram_read_bytes + counters.dram_write_bytes;
const smShare = (profile) => profile.sm_share ?? 1;

const fileName = (path) => path.split("/").pop();
const placeName = ({ file, line }) => (file ? `${fileName(file)}:${line}` : "no source line");
const sourceText = (kernel, { file, line }) => (file && kernel.sources[file]?.[line]) ?? undefined;
const placeOf = (kernel, pc) => kernel.places[kernel.code[pc].place];

const stateBar = (figures, whole, style = "") => html("div", { class: `bar ${style}` },
  STATES.filter(({ key }) => figures[key]).map(({ name, key, label }) =>
    barPart(figures[key] / whole, name, `${label}: ${counted(figures[key], "cycle")}`)));

// With figures, it lists just the states that occur, each with its amount.
const stateLegend = (figures, amount) => legend(STATES
  .filter(({ key }) => !figures || figures[key])
  .map(({ name, key, label, meaning }) =>
    [`var(--${name})`, figures ? `${label} ${amount(figures[key])}` : label, meaning]));
