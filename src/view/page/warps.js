// The warp timeline of one SM, and the strip above it that shows all that was recorded.
"use strict";

const WARP_COLOURS = ["#7db4f5", "#f5b36b", "#7fd39b", "#f297bd", "#b7a6f2", "#e3d160"];

function siteWords(site) {
  const source = site.sourceLine ? `, CUDA line ${site.sourceLine}` : "";
  return [code(site.text), ` (line ${site.line}${source})`];
}

class WarpChart extends TimeChart {
  constructor(run, zoom) {
    super(zoom, "The state of each warp in each cycle");
    this.run = run;
    this.chip = run.report.chip;
  }

  // `groups` has the rows of each scheduler to show.
  setGroups(groups) {
    const rowHeight = clamp(Math.floor(620 / sum(groups.map(({ rows }) => rows.length))), 8, 28);
    let y = RULER_HEIGHT;
    for (const group of groups) {
      group.y = y;
      if (this.chip.schedulers > 1) y += 22;
      for (const row of group.rows) {
        if (row.kind === "issue") y += 8;
        row.y = y;
        row.height = row.kind === "warp" ? rowHeight - 1 : Math.max(rowHeight - 2, 13);
        y += row.height + (row.kind === "warp" ? 1 : 3);
      }
    }
    this.groups = groups;
    this.rows = groups.flatMap(({ rows }) => rows);
    this.setHeight(y);
  }

  drawLabels() {
    const { from, until, length } = this.zoom;
    for (const { scheduler, y } of this.chip.schedulers > 1 ? this.groups : [])
      this.text(`Sub-core ${scheduler}`, 0, y + 11, { weight: 600 });
    for (const row of this.rows) {
      row.visible = spansIn(row, from, until);
      const middle = row.y + row.height / 2;
      const size = Math.min(13, row.height + 1);
      if (row.kind !== "warp") {
        const busy = row.visible.map(
          (span) => Math.min(span.until, until) - Math.max(span.from, from),
        );
        const recorded = Math.min(length, this.run.timeline.until - from);
        this.text(row.label, 0, middle, { size });
        if (recorded > 0)
          this.text(percent(sum(busy) / recorded), LABEL_WIDTH - 6, middle, {
            size: 12,
            align: "right",
            colour: FAINT,
          });
      } else {
        const { warp } = row.visible[0] ?? row.spans[0];
        const isAlone = warp === row.visible.at(-1)?.warp;
        this.fill(WARP_COLOURS[warp.row % WARP_COLOURS.length], 0, row.y, 20, row.height);
        this.text(warp.row, 10, middle, { size, align: "center" });
        this.text(isAlone ? `b${warp.block} warp ${warp.index}` : `slot ${warp.slot}`, 26, middle, {
          size,
        });
      }
    }
  }

  letter(letter, x, width, row) {
    if (width < 7 || row.height < 9) return;
    this.text(letter, x + width / 2, row.y + row.height / 2 + 1, {
      size: Math.min(14, row.height, 1.4 * width),
      align: "center",
    });
  }

  // A pixel takes the state at its middle. Issues narrower than a pixel are marks over the stall
  // before them: short ones where they would otherwise hide the stalls.
  drawWarp(row) {
    const marks = [];
    let state = this.chip.states[ISSUING];
    for (const span of row.visible) {
      const isMark = span.state === ISSUING && this.cycleWidth < 1;
      if (isMark) marks.push(span);
      else state = this.chip.states[span.state];
      const x = Math.round(this.x(span.from));
      const width = Math.round(this.x(span.until)) - x;
      if (width) this.fill(state.colour, x, row.y, width, row.height);
      const left = Math.max(x, LABEL_WIDTH);
      const letter = span.state === ISSUING ? span.site.letter : state.letter;
      if (this.cycleWidth >= 7 || width > 40) this.letter(letter, left, x + width - left, row);
    }
    const height = marks.length < this.plotWidth / 6 ? row.height : 0.35 * row.height;
    const width = Math.min(1, this.plotWidth / marks.length);
    for (const { from } of marks)
      this.fill("#17864a", Math.floor(this.x(from)), row.y + row.height - height, width, height);
  }

  // In a pipe, each part of a warp is drawn at the height of its lanes.
  drawUnit(row) {
    this.fill(
      "#eef1f5",
      LABEL_WIDTH,
      row.y,
      this.x(this.run.timeline.until) - LABEL_WIDTH,
      row.height,
    );
    for (const span of row.visible) {
      const x = this.x(span.from);
      const width = this.x(span.until) - x;
      if (this.cycleWidth < 2) {
        this.fill("#2b62b8", x, row.y, width, row.height);
        continue;
      }
      const colour = WARP_COLOURS[span.warp.row % WARP_COLOURS.length];
      if (row.kind === "issue" || span.parts === 1) {
        this.fill(colour, x, row.y, width - 0.5, row.height);
        this.letter(span.warp.row, x, width, row);
        continue;
      }
      this.fill(`${colour}55`, x, row.y, width - 0.5, row.height);
      const height = row.height / span.parts;
      for (let cycle = 0; cycle < span.pipeCycles; cycle++) {
        const part = cycle % span.parts;
        this.fill(
          (span.activeParts >> part) & 1 ? colour : "#a9b1bb",
          this.x(span.from + cycle),
          row.y + part * height,
          this.cycleWidth - 0.5,
          height,
        );
      }
    }
  }

  mark(span, row, colour) {
    const x = this.x(span.from);
    this.outline(colour, x, row.y, this.x(span.until) - x, row.height);
  }

  drawPlot() {
    for (const row of this.rows) {
      if (row.kind === "warp") this.drawWarp(row);
      else this.drawUnit(row);
    }
    if (!this.pointed) return;
    const { span, row } = this.pointed;
    const producer = producingIssue(span);
    this.mark(span, row, INK);
    if (producer) this.mark(producer, row, "#d92d20");
  }

  describeIssue(span, cycle, row) {
    const lanes = this.chip.warp_size / span.parts;
    const part = Math.floor(cycle - span.from) % span.parts;
    const pipe = this.chip.pipes[span.pipe];
    return [
      [
        html("b", {}, `Issues in cycle ${grouped(span.issued ?? span.from)}: `),
        siteWords(span.site),
      ],
      row.kind === "pipe" &&
        span.parts > 1 &&
        `Lanes ${part * lanes} to ${(part + 1) * lanes - 1} enter the pipe in this cycle`,
      `${span.lanes} of ${this.chip.warp_size} lanes active` +
        (pipe ? `; holds the ${spaced(pipe)} pipe for ${counted(span.pipeCycles, "cycle")}` : ""),
      span.latency && `Done after ${counted(span.pipeDelay + span.latency, "cycle")}`,
    ];
  }

  describeStall(span) {
    const state = this.chip.states[span.state];
    const producer = producingIssue(span);
    return [
      [
        html("b", {}, capitalized(state.meaning)),
        ` (${spaced(state.name)}): ${counted(span.until - span.from, "cycle")}`,
      ],
      ["At ", siteWords(span.site)],
      span.producer && [
        "Waits for ",
        siteWords(span.producer),
        producer && `, issued in cycle ${grouped(producer.from)}`,
      ],
    ];
  }

  describe(cycle, y) {
    const row = this.rows.find((row) => y >= row.y && y <= row.y + row.height + 1);
    const span = row && spansIn(row, cycle, cycle + 1e-6)[0];
    if (!span) return null;
    this.pointed = { span, row };
    const { warp } = span;
    const kernel = this.run.report.kernel_count > 1 ? ` of ${this.run.nameOf(warp.kernel)}` : "";
    return [
      `Block ${grouped(warp.block)}${kernel}, warp ${warp.index}`,
      ...(span.state === ISSUING ? this.describeIssue(span, cycle, row) : this.describeStall(span)),
    ];
  }
}

// How many warps were in each state, and a frame around the cycles in view.
class Overview extends Surface {
  constructor(run, zoom) {
    const jump = (event) => {
      const place = (event.offsetX - LABEL_WIDTH) / this.plotWidth;
      const cycle = zoom.first + place * (zoom.last - zoom.first);
      if (event.buttons) zoom.show(cycle - zoom.length / 2, zoom.length);
    };
    super(zoom, {
      class: "overview",
      "aria-label": "All recorded cycles",
      onpointerdown: jump,
      onpointermove: jump,
    });
    this.run = run;
    this.setHeight(48);
  }

  // For each column, the warp-cycles in each state.
  countStates() {
    const { first, last } = this.zoom;
    const count = Math.min(400, last - first);
    const length = (last - first) / count;
    const columns = Array.from({ length: count }, () => this.run.report.chip.states.map(() => 0));
    for (const warp of this.run.warps) {
      for (const { from, until, state } of warp.spans) {
        for (let i = Math.floor((from - first) / length); i < count; i++) {
          const start = first + i * length;
          if (start >= until) break;
          columns[i][state] += Math.min(until, start + length) - Math.max(from, start);
        }
      }
    }
    return columns;
  }

  draw() {
    const { first, last, from, length } = this.zoom;
    this.columns ??= this.countStates();
    const scale = ratio(this.height - 4, largest(this.columns.map(sum)));
    const edge = (i) => Math.round(LABEL_WIDTH + (i * this.plotWidth) / this.columns.length);
    this.text("all recorded", 0, this.height / 2, { colour: FAINT });
    this.columns.forEach((column, i) => {
      let y = this.height - 2;
      column.forEach((cycles, state) => {
        y -= cycles * scale;
        this.fill(
          this.run.report.chip.states[state].colour,
          edge(i),
          y,
          edge(i + 1) - edge(i),
          cycles * scale,
        );
      });
    });
    const cycleWidth = (this.plotWidth - 2) / (last - first);
    this.outline(
      INK,
      LABEL_WIDTH + 1 + (from - first) * cycleWidth,
      1,
      length * cycleWidth,
      this.height - 2,
    );
  }
}

function coverageNote({ timeline, report, warps }) {
  const { sm, from, until, kernel } = timeline;
  const active = report.cycles - (report.launches[0]?.[3] ?? 0);
  const of = report.kernel_count > 1 ? `kernel ${grouped(kernel + 1)}` : "the kernel";
  const where = report.chip.sms > 1 ? `SM ${sm} (one of ${report.chip.sms})` : "the only SM";
  if (!warps.length) return note(`No warp ran on ${where} in the cycles that were asked for.`);
  const isAll = !timeline.is_cut && !from && !kernel;
  return note(
    `This timeline covers ${where} from cycle ${grouped(from)} to ${grouped(until)}, counted from ` +
      `the first active cycle of ${of}: `,
    isAll ? "all that it did. " : `${percent(Math.min(1, (until - from) / active))} of the run. `,
    report.kernel_count > 1 &&
      !isAll &&
      `It reaches kernel ${grouped(1 + largest(warps.map((warp) => warp.kernel)))}. `,
    !isAll && [
      "For another part, use ",
      code("--sm"),
      ", ",
      code("--kernel"),
      " and ",
      code("--cycles"),
      "; for a longer one, ",
      code("--perfetto"),
      ".",
    ],
  );
}

function stateLegend({ report, warps }) {
  const used = new Set();
  for (const warp of warps) for (const span of warp.spans) used.add(span.state);
  return html(
    "div",
    { class: "legend" },
    report.chip.states.map(
      (state, index) =>
        used.has(index) &&
        html(
          "span",
          {},
          swatch(state.colour, index === ISSUING ? "F" : state.letter),
          index === ISSUING ? "issues (F for FP32, L for a load, …)" : state.meaning,
        ),
    ),
  );
}

function warpPanel(run, zoom) {
  if (!run.warps.length) return coverageNote(run);
  const { chip } = run.report;
  const groups = [];
  for (let scheduler = 0; scheduler < chip.schedulers; scheduler++) {
    const warps = run.warps.filter((warp) => warp.scheduler === scheduler);
    if (warps.length) groups.push({ scheduler, rows: schedulerRows(warps, chip) });
  }
  zoom.include(run.timeline.from, run.timeline.until);
  const chart = new WarpChart(run, zoom);
  const choice = html(
    "select",
    {
      "aria-label": "Sub-core",
      onchange: () =>
        chart.setGroups(choice.selectedIndex ? [groups[choice.selectedIndex - 1]] : groups),
    },
    html("option", {}, "All sub-cores"),
    groups.map(({ scheduler }) => html("option", {}, `Sub-core ${scheduler}`)),
  );
  choice.selectedIndex = sum(groups.map(({ rows }) => rows.length)) > 20 ? 1 : 0;
  choice.dispatchEvent(new Event("change"));
  return [
    html("div", { class: "controls" }, zoom.buttons(), groups.length > 1 && choice),
    new Overview(run, zoom).canvas,
    chart.canvas,
    stateLegend(run),
    coverageNote(run),
  ];
}

// Enough cycles for some of the stalls that fill most of the time, or for letters to be read.
function openingLength(warps) {
  const lengths = Float64Array.from(
    warps.flatMap(({ spans }) => spans.map(({ from, until }) => until - from)),
  ).sort();
  let left = sum(lengths) / 2;
  const typical = lengths.find((length) => (left -= length) <= 0);
  return typical < 32 ? 100 : 10 * typical;
}
