// Turns a run's recorded warps into the timeline's rows.
"use strict";

const ISSUING = 0; // the first of the states

// The numbers are those of write_warps() and write_span() in page.c.
function readWarp(numbers, sites) {
  let position = 0;
  const next = () => numbers[position++];
  const warp = { scheduler: next(), slot: next(), kernel: next(), block: next(), index: next() };
  warp.spans = [];
  for (let from = next(); position < numbers.length;) {
    const span = { warp, from, until: from + 1, state: next(), site: sites[next()] };
    if (span.state === ISSUING) {
      span.pipe = next();
      span.pipeDelay = next();
      span.pipeCycles = next();
      span.parts = next();
      span.activeParts = next();
      span.lanes = next();
      span.latency = next();
    } else {
      span.until = from + next();
      span.producer = sites[next()];
    }
    warp.spans.push(span);
    from = span.until;
  }
  return warp;
}

function readWarps(timeline) {
  const sites = timeline.sites.map(([letter, text, line, sourceLine]) => ({
    letter,
    text,
    line,
    sourceLine,
  }));
  sites.unshift(null);
  return timeline.warps.map((numbers) => readWarp(numbers, sites));
}

// The rows of one scheduler: its warp slots, its issue slot, and the pipes that it used.
function schedulerRows(warps, chip) {
  const slots = new Map();
  for (const warp of warps) {
    if (!slots.has(warp.slot)) slots.set(warp.slot, []);
    slots.get(warp.slot).push(warp);
    warp.row = slots.size - 1;
  }
  const rows = [...slots.values()].map((occupants) => ({
    kind: "warp",
    spans: occupants.flatMap((warp) => warp.spans),
  }));
  const issues = rows.flatMap((row) => row.spans.filter((span) => span.state === ISSUING));
  issues.sort((a, b) => a.from - b.from);
  const holding = (issue, delay, cycles) => ({
    ...issue,
    issued: issue.from,
    from: issue.from + delay,
    until: issue.from + delay + cycles,
  });
  rows.push({
    kind: "issue",
    label: "issue slot",
    spans: issues.map((issue) => holding(issue, 0, chip.issue_interval)),
  });
  chip.pipes.forEach((name, pipe) => {
    const spans = issues
      .filter((issue) => issue.pipe === pipe)
      .map((issue) => holding(issue, issue.pipeDelay, issue.pipeCycles));
    if (spans.length) rows.push({ kind: "pipe", label: `${spaced(name)} pipe`, spans });
  });
  return rows;
}

// The spans of a row that touch the cycles [from, until).
function spansIn(row, from, until) {
  return row.spans.slice(
    firstIndex(row.spans, (span) => span.until > from),
    firstIndex(row.spans, (span) => span.from >= until),
  );
}

// The issue whose result a stall waits for, if it was recorded.
function producingIssue(stall) {
  return (
    stall.producer &&
    stall.warp.spans.findLast(
      (span) => span.from < stall.from && span.state === ISSUING && span.site === stall.producer,
    )
  );
}
