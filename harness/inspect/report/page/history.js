// Reads the tracks that history.c writes, one for each warp slot.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const EVENT = { issuing: 1, threads: 10, start: 11, codes: 16 }; // as in history.h

function readNumbers(text) {
  const numbers = [];
  let number = 0;
  let weight = 1;
  for (const character of text) {
    const digit = DIGITS.indexOf(character);
    number += (digit % 32) * weight;
    weight *= 32;
    if (digit >= 32) continue;
    numbers.push(number);
    number = 0;
    weight = 1;
  }
  return numbers;
}

// Returns spans of { from, to, state, pc, threads, warp }, where pc and threads are those of the
// last issue. A warp has its block and index, its spans, and the changes of its running threads.
function readTrack(text, endCycle) {
  const numbers = readNumbers(text);
  const spans = [];
  let cycle = 0;
  let open, warp, pc, threads;
  for (let at = 0; at < numbers.length;) {
    const event = numbers[at] % EVENT.codes;
    cycle += Math.floor(numbers[at++] / EVENT.codes);
    if (event === EVENT.start) {
      warp = { block: numbers.slice(at, at + 3), index: numbers[at + 3], spans: [], changes: [] };
      [pc, threads, at] = [undefined, 0, at + 4];
    } else if (event === EVENT.threads) {
      if (threads && threads !== numbers[at]) warp.changes.push({ cycle, before: threads, after: numbers[at] });
      threads = numbers[at++];
    } else {
      if (event === EVENT.issuing) pc = numbers[at++];
      if (open) open.to = cycle;
      const state = STATES[Math.min(event, STATES.length) - 1]; // none for `absent`; `stuck` is `barrier`
      open = state && { from: cycle, to: endCycle, state, pc, threads, warp };
      if (!open) continue;
      spans.push(open);
      warp.spans.push(open);
    }
  }
  return spans;
}

function spanAt(spans, cycle) {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle].to <= cycle) low = middle + 1;
    else high = middle;
  }
  return spans[low]?.from <= cycle ? spans[low] : undefined;
}

// When the running threads become others altogether, the warp has only turned to another arm.
function kindOfChange({ before, after }) {
  if (!(before & after)) return "switch";
  return after & ~before ? "join" : "split";
}
