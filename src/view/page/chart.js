// A canvas with cycles along it, which zooms and moves.
"use strict";

const RULER_HEIGHT = 26;
const LABEL_WIDTH = 124;
const INK = "#1c2530";
const FAINT = "#5d6875";

// The cycles in view. The charts of two runs share one, and so move together.
class Zoom {
  constructor() {
    this.first = this.from = Infinity;
    this.last = this.until = 0;
    this.charts = [];
  }

  get length() {
    return this.until - this.from;
  }

  include(first, last) {
    this.first = Math.min(this.first, first);
    this.last = Math.max(this.last, last, this.first + 1);
    this.showAll();
  }

  show(from, length) {
    length = Math.min(Math.max(length, 12), this.last - this.first);
    this.from = clamp(from, this.first, this.last - length);
    this.until = this.from + length;
    this.charts.forEach((chart) => chart.redraw());
  }

  showAll() {
    this.show(this.first, Infinity);
  }

  // `place` is the share of the width that stays where it is.
  scale(factor, place = 0.5) {
    const length = Math.max(this.length * factor, 12);
    this.show(this.from + place * (this.length - length), length);
  }

  buttons() {
    const button = (text, title, onclick) => html("button", { title, onclick }, text);
    return [
      button("+", "Zoom in", () => this.scale(0.5)),
      button("−", "Zoom out", () => this.scale(2)),
      button("All", "Show all", () => this.showAll()),
    ];
  }
}

// A canvas as sharp as the screen, painted by draw() at most once a frame.
class Surface {
  constructor(zoom, attributes) {
    this.zoom = zoom;
    this.canvas = html("canvas", { role: "img", ...attributes });
    this.context = this.canvas.getContext("2d");
    zoom.charts.push(this);
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
  }

  get plotWidth() {
    return Math.max(1, this.canvas.clientWidth - LABEL_WIDTH);
  }

  setHeight(height) {
    this.height = Math.ceil(height);
    this.canvas.style.height = `${this.height}px`;
    this.redraw();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.width = this.canvas.clientWidth;
      if (!this.width) return;
      this.canvas.width = this.width * devicePixelRatio;
      this.canvas.height = this.height * devicePixelRatio;
      this.context.scale(devicePixelRatio, devicePixelRatio);
      this.context.textBaseline = "middle";
      this.draw();
    });
  }

  fill(colour, x, y, width, height) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  outline(colour, x, y, width, height) {
    this.context.strokeStyle = colour;
    this.context.lineWidth = 2;
    this.context.strokeRect(x, y, width, height);
  }

  text(text, x, y, { colour = INK, size = 13, align = "left", weight = 400 } = {}) {
    this.context.fillStyle = colour;
    this.context.font = `${weight} ${size}px system-ui, sans-serif`;
    this.context.textAlign = align;
    this.context.fillText(text, x, y);
  }
}

// A subclass has drawLabels(), drawPlot(), and describe(cycle, y), which returns the tip's lines.
class TimeChart extends Surface {
  constructor(zoom, description) {
    super(zoom, {
      class: "plot",
      tabindex: 0,
      "aria-label": description,
      onpointerdown: (event) => this.canvas.setPointerCapture(event.pointerId),
      onpointermove: (event) => this.point(event),
      onpointerleave: (event) => this.leave(event),
      onwheel: (event) => this.wheel(event),
      onkeydown: (event) => this.key(event),
    });
  }

  // Kept near the canvas: browsers draw huge rectangles badly.
  x(cycle) {
    return clamp(LABEL_WIDTH + (cycle - this.zoom.from) * this.cycleWidth, 0, this.width + 9);
  }

  placeOf(event) {
    return (event.offsetX - LABEL_WIDTH) / this.plotWidth;
  }

  leave(event) {
    this.pointed = null;
    showTip(event, null);
    this.redraw();
  }

  point(event) {
    const { zoom } = this;
    const place = this.placeOf(event);
    this.leave(event);
    if (this.canvas.hasPointerCapture(event.pointerId))
      zoom.show(zoom.from - (place - this.place) * zoom.length, zoom.length);
    else if (place >= 0)
      showTip(event, this.describe(zoom.from + place * zoom.length, event.offsetY));
    this.place = place;
  }

  // Where it cannot zoom, the wheel scrolls the page.
  wheel(event) {
    const { zoom } = this;
    const isWhole = zoom.from <= zoom.first && zoom.until >= zoom.last;
    if (this.placeOf(event) < 0 || (isWhole && event.deltaY > 0)) return;
    event.preventDefault();
    const pixels = event.deltaMode ? 30 : 1;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      zoom.show(zoom.from + (pixels * event.deltaX) / this.cycleWidth, zoom.length);
    else zoom.scale(2 ** clamp((pixels * event.deltaY) / 200, -1, 1), this.placeOf(event));
    this.leave(event);
  }

  key(event) {
    const { zoom } = this;
    const move = { ArrowLeft: -0.25, ArrowRight: 0.25 }[event.key];
    const factor = { "+": 0.5, "=": 0.5, "-": 2 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (move) zoom.show(zoom.from + move * zoom.length, zoom.length);
    if (factor) zoom.scale(factor);
  }

  draw() {
    this.cycleWidth = this.plotWidth / this.zoom.length;
    this.text("cycle", 0, RULER_HEIGHT / 2, { colour: FAINT });
    this.drawLabels();
    this.context.beginPath();
    this.context.rect(LABEL_WIDTH, 0, this.width, this.height);
    this.context.clip();
    const step = roundStep(95 / this.cycleWidth);
    for (let at = Math.ceil(this.zoom.from / step) * step; at < this.zoom.until; at += step) {
      const x = Math.round(this.x(at));
      const label = grouped(Math.abs(at));
      this.fill("#dde2e8", x, 4, 1, this.height);
      if (x + 5 + 8 * label.length < this.width)
        this.text(label, x + 5, RULER_HEIGHT / 2, { colour: FAINT });
    }
    this.drawPlot();
  }
}
