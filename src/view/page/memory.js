// The memory hierarchy, with the bytes that move between its levels.
"use strict";

const SECTOR_BYTES = 32;

function level(name, lines, busy) {
  return html(
    "div",
    { class: "level" },
    html("b", {}, name),
    lines.filter(Boolean).map((line) => html("div", {}, line)),
    busy !== undefined && [
      html("div", {}, `${percent(busy)} busy`),
      bar([{ share: busy }], "track"),
    ],
  );
}

// The arrows are as thick as their share of `most` bytes.
function traffic([readSectors, writtenSectors], most) {
  const arrow = (sectors, direction) =>
    html("div", {
      class: `arrow ${direction} ${sectors ? "" : "unused"}`,
      style: `--half:${1 + 7 * ratio(sectors, most)}px`,
    });
  return html(
    "div",
    { class: "traffic" },
    `${byteSize(readSectors * SECTOR_BYTES)} read`,
    arrow(readSectors, "read"),
    arrow(writtenSectors, "written"),
    `${byteSize(writtenSectors * SECTOR_BYTES)} written`,
  );
}

function memoryNotes({ l1, shared }) {
  const requests = l1.load_requests + l1.store_requests;
  const sectors = l1.load_sectors + l1.store_sectors;
  return [
    requests &&
      `A global access touches ${counted(ratio(sectors, requests), "sector")} on average, ` +
        `and asks for ${percent(Math.min(1, l1.sector_efficiency))} of their bytes.`,
    shared.requests &&
      `A shared-memory access takes ` +
        `${counted(shared.wavefronts / shared.requests, "wavefront")} on average, and bank conflicts ` +
        `cause ${percent(ratio(shared.conflicts, shared.wavefronts))} of them.`,
  ]
    .filter(Boolean)
    .map((text) => html("p", {}, text));
}

function memoryPanel({ kernel, report }) {
  const { l1, l2, dram, shared, utilization } = kernel;
  const links = [
    [
      l1.load_sectors + l1.local_load_sectors,
      l1.store_sectors + l1.local_store_sectors + l1.atomic_sectors,
    ],
    [l2.read_sectors, l2.write_sectors + l2.atomic_sectors],
    [dram.read_sectors, dram.write_sectors],
  ];
  const most = largest(links.flat());
  if (!most && !shared.requests) return note("This kernel uses neither global nor shared memory.");
  const absent = (name) => html("div", { class: "level absent" }, html("b", {}, `No ${name}`));
  const hits = (count, total) => total && `${percent(count / total)} of reads hit`;
  const l2Size = report.settings["l2.size"];
  return [
    html(
      "div",
      { class: "hierarchy" },
      level("Warps", [
        counted(l1.load_requests, "load"),
        counted(l1.store_requests, "store"),
        l1.atomic_requests && counted(l1.atomic_requests, "atomic"),
        shared.requests && `${grouped(shared.requests)} to shared`,
      ]),
      traffic(links[0], most),
      l1.size_bytes
        ? level(
            "L1",
            [byteSize(l1.size_bytes), hits(l1.load_hits + l1.local_load_hits, links[0][0])],
            utilization.l1,
          )
        : absent("L1"),
      traffic(links[1], most),
      parseFloat(l2Size)
        ? level("L2", [l2Size, hits(l2.read_hits, l2.read_sectors)], utilization.l2)
        : absent("L2"),
      traffic(links[2], most),
      level("DRAM", [`${grouped(Math.round(dram.gb_per_s))} GB/s`], utilization.dram),
    ),
    memoryNotes(kernel),
  ];
}
