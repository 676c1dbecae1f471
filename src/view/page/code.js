// Instructions or CUDA lines, each with the time that warps spent at it.
"use strict";

const warpCycles = (entry) => sum(Object.values(entry.stalls));

function describeEntry(entry, states, producer) {
  const used = states
    .filter(({ name }) => entry.stalls[name])
    .sort((a, b) => entry.stalls[b.name] - entry.stalls[a.name]);
  const each = (count) => grouped(ratio(count, entry.executed));
  return [
    entry.file && `${entry.file}:${entry.line}`,
    ...used.map(({ name, colour, meaning }) => [
      swatch(colour),
      `${percent(entry.stalls[name] / warpCycles(entry))} ${meaning}`,
    ]),
    !entry.file && `${each(warpCycles(entry))} cycles each time`,
    producer && ["Waits longest for ", code(producer.text), ` (line ${producer.line})`],
    !entry.file && entry.sectors && `${each(entry.sectors)} sectors each time`,
    !entry.file &&
      entry.wavefronts &&
      `${each(entry.wavefronts)} shared-memory wavefronts each time`,
  ];
}

function listing(entries, kernel, states) {
  const total = sum(Object.values(kernel.stalls));
  const most = largest(entries.map(warpCycles));
  const indexOfPc = new Map(entries.map((entry, index) => [entry.pc, index]));
  const fileCount = new Set(entries.map(({ file }) => file)).size;
  const rows = entries.map((entry) => {
    const producer = "producer_pc" in entry ? indexOfPc.get(entry.producer_pc) : undefined;
    const point = (event, isOver) => {
      rows[producer]?.classList.toggle("producer", isOver);
      showTip(event, isOver && describeEntry(entry, states, entries[producer]));
    };
    const parts = states
      .filter(({ name }) => entry.stalls[name])
      .map(({ name, colour }) => ({ share: entry.stalls[name] / most, colour }));
    return html(
      "tr",
      {
        onpointermove: (event) => point(event, true),
        onpointerleave: (event) => point(event, false),
      },
      numberCell(fileCount > 1 ? `${baseName(entry.file)}:${entry.line}` : entry.line),
      html("td", { class: "text" }, entry.text ?? `${baseName(entry.file)} was not found`),
      numberCell(grouped(entry.executed)),
      numberCell(percent(ratio(warpCycles(entry), total))),
      html("td", { class: "chart" }, bar(parts)),
    );
  });
  return scroller(
    [">Line", "", ">Issued", ">Time", "Spent on"],
    rows,
    entries.findIndex((entry) => warpCycles(entry) === most),
  );
}

function codePanel({ kernel, report: { chip } }) {
  const { instructions, lines, instructions_reached: reached } = kernel;
  if (!instructions)
    return note(
      "The page had no room for this kernel's code. Run again with ",
      code(`--kernel ${kernel.index + 1}`),
      " to see it.",
    );
  const views = [["Instructions", instructions]];
  if (lines.length) views.unshift(["CUDA source", lines]);
  const holder = html("div", {});
  const buttons = views.map(([title, entries]) =>
    html(
      "button",
      {
        onclick: ({ target }) => {
          buttons.forEach((button) => button.setAttribute("aria-pressed", button === target));
          holder.replaceChildren(listing(entries, kernel, chip.states));
        },
      },
      title,
    ),
  );
  buttons[0].click();
  return [
    views.length > 1 && html("div", { class: "controls" }, buttons),
    holder,
    note(
      "A stall is charged to the instruction that waits. Point at it to find the one that it " +
        `waits for. Instructions' lines are those of ${baseName(kernel.file)}. `,
      reached > instructions.length &&
        `These are the ${grouped(instructions.length)} most costly of ${grouped(reached)}.`,
    ),
  ];
}
