// Reads each kernel's share of a run from ONNX Runtime's trace.
'use strict';

/** @typedef {{name: string, ts: number, dur: number, args?: {op_name?: string, provider?: string}}} TraceEvent */
/** @typedef {{node: string, kernel: string, provider: string, share: number}} Share */

const ENDING = '_kernel_time';

/**
 * Each event has a line. Names are not escaped, so one with a quote in it loses its line.
 * @param {string[]} lines
 * @returns {TraceEvent[]} by their start, the longer first
 */
function eventsIn(lines) {
  const events = lines.filter((line) => line.includes(ENDING) || line.includes('"model_run"')).flatMap((line) => {
    try {
      return [JSON.parse(line.replace(/,\s*$/, ''))];
    } catch {
      return [];
    }
  });
  return events.sort((a, b) => a.ts - b.ts || b.dur - a.dur);
}

/**
 * The time of a loop or a branch leaves out the kernels inside it.
 * @param {TraceEvent[]} events
 * @returns {Map<string, Share>[]} for each run, by node, with microseconds in place of shares
 */
function runsIn(events) {
  /** @type {Map<string, Share>[]} */
  const runs = [];
  /** @type {{end: number, time: Share}[]} */
  const open = [];
  for (const {name, ts, dur, args} of events) {
    if (name === 'model_run') runs.push(new Map());
    const run = runs[runs.length - 1];
    if (!run || !name.endsWith(ENDING)) continue;
    const node = name.slice(0, -ENDING.length);
    const time = run.get(node) ?? {node, kernel: args?.op_name ?? node, provider: args?.provider ?? '', share: 0};
    run.set(node, time);
    time.share += dur;
    while (open.length > 0 && open[open.length - 1].end <= ts) open.pop();
    if (open.length > 0) open[open.length - 1].time.share -= dur;
    if (['If', 'Loop', 'Scan'].includes(time.kernel)) open.push({end: ts + dur, time});
  }
  return runs;
}

/**
 * @param {number[]} values
 * @returns {number}
 */
function median(values) {
  return values.sort((a, b) => a - b)[values.length >> 1];
}

/**
 * The first run, in which kernels allocate and compile, counts only where it is alone.
 * @param {string[]} lines
 * @param {(time: Share) => number | undefined} [betterTime] in microseconds, where a GPU knows it
 * @returns {Share[]} in the order of the run, adding up to 1. Empty where nothing was traced.
 */
function sharesIn(lines, betterTime = () => undefined) {
  const all = runsIn(eventsIn(lines));
  const runs = all.length > 1 ? all.slice(1) : all;
  const times = [...all[0]?.values() ?? []].map((time) => {
    const microseconds = betterTime(time) ?? median(runs.map((run) => run.get(time.node)?.share ?? 0));
    // The trace rounds down to whole microseconds.
    return {...time, share: Math.max(microseconds, 0.5)};
  });
  const total = times.reduce((sum, time) => sum + time.share, 0);
  return times.map((time) => ({...time, share: time.share / total}));
}

module.exports = {median, sharesIn};
