// The verdict, the list of kernels, and the stall breakdown.
"use strict";

const dimensions = (sizes) =>
  sizes
    .slice(0, Math.max(1, sizes.findLastIndex((size) => size > 1) + 1))
    .map(grouped)
    .join(" × ");

function comparison(run, other) {
  if (!other || !other.report.cycles || !run.report.cycles) return null;
  const speedUp = other.report.cycles / run.report.cycles;
  if (speedUp === 1) return "As fast as the other run";
  return `${speedUp.toFixed(2)} times the speed of the other run`;
}

function shareOfRun({ report, kernel, nameOf }) {
  const share = (cycles) => percent(Math.min(1, ratio(cycles, report.cycles)));
  const name = report.launches[kernel.index]?.[0];
  const alike = report.launches
    .filter((launch) => launch[0] === name)
    .map(([, , start, , end]) => end - start);
  return (
    `${capitalized(nameOf(kernel.index))} takes ${share(kernel.cycles)} of the run` +
    (alike.length > 1 ? `, and ${grouped(alike.length)} launches of it ${share(sum(alike))}` : "")
  );
}

function verdictPanel(run, other) {
  const { report, kernel } = run;
  const figure = (value, label) => html("div", {}, html("b", {}, value), html("span", {}, label));
  const isOneOfMany = report.kernel_count > 1;
  const heading = [
    html("h1", {}, isOneOfMany || !kernel ? baseName(report.input) : kernel.name),
    html(
      "p",
      { class: "lead" },
      [
        report.gpu,
        run.label,
        isOneOfMany &&
          `${counted(report.kernel_count, "kernel")} in ` +
            `${counted(report.cycles, "cycle")} (${duration(report.microseconds)})`,
        comparison(run, other),
      ]
        .filter(Boolean)
        .join(" · "),
    ),
  ];
  if (!kernel) return [heading, note("The input has no kernel.")];
  return [
    heading,
    isOneOfMany && html("h3", {}, shareOfRun(run)),
    html("p", { class: "verdict" }, kernel.verdict),
    kernel.warnings.map((warning) => html("p", { class: "warning" }, warning)),
    html(
      "div",
      { class: "figures" },
      figure(grouped(kernel.cycles), `cycles, ${duration(kernel.microseconds)}`),
      figure(kernel.ipc.toFixed(kernel.ipc < 0.1 ? 3 : 2), "instructions per cycle and SM"),
      figure(percent(kernel.occupancy.achieved), "achieved occupancy"),
      figure(grouped(kernel.lanes_per_instruction), `of ${report.chip.warp_size} lanes active`),
    ),
    note(
      `Grid ${dimensions(kernel.grid)}, block ${dimensions(kernel.block)}, ` +
        `${counted(kernel.registers, "register")} a thread, ${byteSize(kernel.shared_bytes)} of ` +
        `shared memory a block; ${counted(kernel.warp_instructions, "warp instruction")}.`,
    ),
  ];
}

// `choose` is called with the details of the kernel that is clicked.
function kernelPanel(run, choose) {
  const { launches, kernels, kernel_count: count } = run.report;
  const listed =
    count > kernels.length
      ? kernels.toSorted((a, b) => b.cycles - a.cycles)
      : kernels.toSorted((a, b) => a.index - b.index);
  const longest = largest(kernels.map(({ cycles }) => cycles));
  const rows = listed.map((kernel) => {
    const onclick = () => {
      rows.forEach((other) => other.classList.toggle("chosen", other === row));
      choose(kernel);
    };
    const row = html(
      "tr",
      {
        class: kernel === run.kernel ? "choice chosen" : "choice",
        tabindex: 0,
        onclick,
        onkeydown: (event) => event.key === "Enter" && onclick(),
      },
      numberCell(grouped(kernel.index + 1)),
      html("td", { class: "name" }, shortened(kernel.name, 80)),
      html("td", {}, kernel.bound),
      numberCell(grouped(kernel.cycles)),
      html("td", { class: "chart" }, bar([{ share: ratio(kernel.cycles, longest) }])),
    );
    return row;
  });
  return [
    note(
      "Click a kernel for its verdict, stalls, code, memory and occupancy. ",
      count > kernels.length && [
        `These are the ${kernels.length} longest of ${grouped(count)}; `,
        code("--kernel"),
        " adds another. ",
      ],
      count > launches.length && `The block chart names the first ${grouped(launches.length)}.`,
    ),
    scroller([">#", "Kernel", "Bound by", ">Cycles", ""], rows, listed.indexOf(run.kernel)),
  ];
}

function stallPanel({ kernel, report: { chip } }) {
  const total = sum(Object.values(kernel.stalls));
  const states = chip.states
    .filter(({ name }) => kernel.stalls[name] > total / 1000)
    .sort((a, b) => kernel.stalls[b.name] - kernel.stalls[a.name]);
  const stallRows = states.map(({ name, meaning, colour }) =>
    html(
      "tr",
      {},
      html("td", {}, capitalized(meaning), " ", html("span", { class: "note" }, spaced(name))),
      numberCell(percent(kernel.stalls[name] / total)),
      html(
        "td",
        { class: "chart" },
        bar([{ share: kernel.stalls[name] / total, colour }], "track"),
      ),
    ),
  );
  const units = Object.entries(kernel.utilization)
    .filter(([, share]) => share >= 0.005)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 8);
  const unitRows = units.map(([name, share]) =>
    html(
      "tr",
      {},
      html("td", {}, capitalized(chip.resources[name])),
      numberCell(percent(share)),
      html("td", { class: "chart" }, bar([{ share }], "track")),
    ),
  );
  return html(
    "div",
    { class: "split" },
    html(
      "div",
      {},
      html("h3", {}, "What a resident warp does with its time"),
      table([], stallRows),
    ),
    html("div", {}, html("h3", {}, "The busiest units, against their peaks"), table([], unitRows)),
  );
}
