// Blocks on SMs over the whole run: each one, or how full each SM is if there are too many.
"use strict";

const BLOCK_COLOURS = ["#6fa0e8", "#f0a45c", "#5cc091", "#e386b3", "#a395ea", "#d4be4a"];
const blockColour = (number) => BLOCK_COLOURS[number % BLOCK_COLOURS.length];
const KERNEL_STRIP = 24;
const CURVE_HEIGHT = 56;

// Gives each block the lowest lane of its SM that is free. The last SMs, if unused, are left out.
function blockLanes(numbers) {
  const blocks = [];
  for (let i = 0; i < numbers.length; i += 5) {
    const [kernel, sm, index, from, until] = numbers.slice(i, i + 5);
    blocks.push({ kernel, sm, index, from, until });
  }
  blocks.sort((a, b) => a.from - b.from || a.index - b.index);
  const sms = Array.from({ length: 1 + largest(blocks.map(({ sm }) => sm)) }, () => []);
  for (const block of blocks) {
    const lane = sms[block.sm].find(({ spans }) => spans.at(-1).until <= block.from);
    if (lane) lane.spans.push(block);
    else sms[block.sm].push({ spans: [block] });
  }
  return { blocks, sms };
}

// The blocks resident on the chip, as a row of spans with a `count`.
function residentRow({ blocks, tenths, bin_cycles: length }) {
  if (tenths) {
    return {
      spans: tenths[0].map((_, bin) => ({
        from: bin * length,
        until: (bin + 1) * length,
        count: sum(tenths.map((sm) => sm[bin])) / 10,
      })),
    };
  }
  const edges = blocks.flatMap(({ from, until }) => [
    [from, 1],
    [until, -1],
  ]);
  edges.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  let count = 0;
  return {
    spans: edges.map(([from, step], i) => ({
      from,
      until: edges[i + 1]?.[0] ?? from,
      count: (count += step),
    })),
  };
}

class BlockChart extends TimeChart {
  constructor(run, zoom) {
    super(zoom, "The blocks on each SM over time");
    this.run = run;
    this.data = { ...run.placements };
    if (this.data.blocks) Object.assign(this.data, blockLanes(this.data.blocks));
    this.smCount = (this.data.sms ?? this.data.tenths).length;
    const names = [...new Set(run.report.launches.map(([name]) => name))];
    const numbers = new Map(names.map((name, number) => [name, number]));
    this.kernelColours = run.report.launches.map(([name]) => blockColour(numbers.get(name)));
    this.resident = residentRow(this.data);
    this.peak = largest(this.resident.spans.map(({ count }) => count));
    this.perSm = this.data.blocks
      ? largest(this.data.sms.map((lanes) => lanes.length))
      : largest(this.data.tenths.map(largest)) / 10;
    this.top = RULER_HEIGHT + KERNEL_STRIP + CURVE_HEIGHT + 14;
    const room = Math.min(420 / this.smCount, 24 * Math.max(this.perSm, 1));
    this.smHeight = room > 1 ? Math.floor(room) : room;
    this.setHeight(this.top + this.smCount * this.smHeight + 8);
  }

  get waveSize() {
    return this.run.kernel.occupancy.blocks_per_sm * this.run.report.chip.sms;
  }

  drawLabels() {
    const curve = RULER_HEIGHT + KERNEL_STRIP + CURVE_HEIGHT / 2;
    this.text("kernel", 0, RULER_HEIGHT + KERNEL_STRIP / 2);
    this.text("resident blocks", 0, curve);
    this.text(`at most ${grouped(Math.round(this.peak))}`, 0, curve + 16, { colour: FAINT });
    for (let sm = 0; sm < this.smCount; sm += roundStep(22 / this.smHeight))
      this.text(`SM ${sm}`, 0, this.top + sm * this.smHeight + Math.min(12, this.smHeight / 2));
  }

  drawKernels() {
    this.run.report.launches.forEach(([name, , start, active, end], index) => {
      if (end < this.zoom.from || start > this.zoom.until) return;
      const strip = (colour, from, until, text) => {
        const x = Math.max(this.x(from), LABEL_WIDTH);
        const width = this.x(until) - x;
        this.fill(colour, x, RULER_HEIGHT, Math.max(width, 0), KERNEL_STRIP - 2);
        if (width > 60)
          this.text(shortened(text, width / 9), x + 5, RULER_HEIGHT + KERNEL_STRIP / 2);
      };
      strip("#e3e7ec", start, active, "launch cost");
      strip(this.kernelColours[index], active, end, name);
    });
  }

  drawResident() {
    const bottom = RULER_HEIGHT + KERNEL_STRIP + CURVE_HEIGHT + 4;
    for (const { from, until, count } of spansIn(this.resident, this.zoom.from, this.zoom.until)) {
      const x = Math.round(this.x(from));
      const width = Math.round(this.x(until)) - x;
      if (width) this.fill("#9fb0c6", x, bottom, width, (-CURVE_HEIGHT * count) / this.peak);
    }
  }

  // One kernel's blocks are coloured by wave, and several kernels' by kernel.
  drawBlocks() {
    const height = (this.smHeight - (this.smHeight > 6 ? 2 : 0)) / this.perSm;
    const byWave = this.run.report.kernel_count === 1;
    this.data.sms.forEach((lanes, sm) =>
      lanes.forEach((lane, row) => {
        for (const block of spansIn(lane, this.zoom.from, this.zoom.until)) {
          const colour = byWave
            ? blockColour(Math.floor(block.index / this.waveSize))
            : (this.kernelColours[block.kernel] ?? FAINT);
          const x = this.x(block.from);
          const y = this.top + sm * this.smHeight + row * height;
          const width = this.x(block.until) - x;
          this.fill(colour, x, y, width - (width > 6), height - (height > 4));
          if (height > 14 && width > 70)
            this.text(`block ${block.index}`, Math.max(x, LABEL_WIDTH) + 5, y + height / 2);
        }
      }),
    );
  }

  drawFullness() {
    const { tenths, bin_cycles: length } = this.data;
    this.image ??= (() => {
      const pixels = new ImageData(tenths[0].length, tenths.length);
      tenths
        .flat()
        .forEach((value, i) => pixels.data.set([37, 99, 201, (25.5 * value) / this.perSm], 4 * i));
      const image = html("canvas", { width: pixels.width, height: pixels.height });
      image.getContext("2d").putImageData(pixels, 0, 0);
      return image;
    })();
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(
      this.image,
      this.zoom.from / length,
      0,
      this.zoom.length / length,
      this.smCount,
      LABEL_WIDTH,
      this.top,
      this.plotWidth,
      this.smCount * this.smHeight,
    );
  }

  drawTail() {
    const { kernel } = this.run;
    const x = this.x(this.data.last_starts[kernel.index] ?? kernel.end_cycle);
    const width = this.x(kernel.end_cycle) - x;
    const y = RULER_HEIGHT + KERNEL_STRIP;
    if (kernel.waves <= 1 || width < 3) return;
    this.fill("#d92d2018", x, y, width, this.height);
    this.fill("#d92d20", x, y, 1, this.height);
    this.text("tail", x + width - 3, y + 12, { colour: "#b42318", align: "right", weight: 600 });
  }

  drawPlot() {
    this.drawKernels();
    this.drawResident();
    if (this.data.blocks) this.drawBlocks();
    else this.drawFullness();
    this.drawTail();
  }

  describe(cycle, y) {
    const { run } = this;
    const at = (row) => row && spansIn(row, cycle, cycle + 1e-6)[0];
    if (y < RULER_HEIGHT + KERNEL_STRIP) {
      const index = run.report.launches.findLastIndex(
        ([, , start, , end]) => start <= cycle && cycle < end,
      );
      const [, bound, start, , end] = run.report.launches[index] ?? [];
      return bound && [run.nameOf(index), `${counted(end - start, "cycle")}, bound by ${bound}`];
    }
    if (y < this.top)
      return [`${counted(Math.round(at(this.resident)?.count ?? 0), "block")} resident`];
    const place = (y - this.top) / this.smHeight;
    const sm = Math.floor(place);
    if (sm >= this.smCount) return null;
    if (!this.data.blocks) {
      const tenths = this.data.tenths[sm][Math.floor(cycle / this.data.bin_cycles)] ?? 0;
      return [`SM ${sm}: ${counted(tenths / 10, "block")} resident on average`];
    }
    const block = at(this.data.sms[sm][Math.floor((place - sm) * this.perSm)]);
    return (
      block && [
        `Block ${grouped(block.index)} of ${run.nameOf(block.kernel)}, on SM ${sm}`,
        `Cycles ${grouped(block.from)} to ${grouped(block.until)}`,
      ]
    );
  }
}

function blockPanel(run, zoom) {
  const { report, placements } = run;
  zoom.include(0, report.cycles);
  const colours =
    report.kernel_count > 1 ? "Colours go by kernel name." : "Each wave has a colour.";
  const chart = new BlockChart(run, zoom);
  const unused = report.chip.sms - chart.smCount;
  return [
    html("div", { class: "controls" }, zoom.buttons()),
    chart.canvas,
    note(
      `The whole run, with its ${counted(placements.count, "block")}. `,
      unused > 0 && `${counted(unused, "more SM")} got none. `,
      placements.blocks
        ? colours
        : "They are too many to draw, so darker means more of them on " +
            `the SM, averaged over ${counted(placements.bin_cycles, "cycle")}.`,
    ),
  ];
}
