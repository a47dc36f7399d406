// The scatter plots of the report. Users' text reaches the page only as text nodes.

const WIDTH = 400, HEIGHT = 370;
const FRAME = { left: 62, right: WIDTH - 4, top: 4, bottom: HEIGHT - 38 };
const NAMED_ROW_COUNT = 10;
const MAX_POINTER_DISTANCE = 20;
const CLASS_COLORS = "#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #a9705f #e377c2 #7f7f7f #bcbd22 #17becf".split(" ");
const [LOW_COLOR, HIGH_COLOR] = ["#5550c8", "#e6b400"];

const getElement = (id) => document.getElementById(id);
const data = JSON.parse(getElement("plot-data").textContent);
const rows = [...data.names.keys()];
const selectors = {}; // by plot ID: a function that marks one row, or none
let matchIndex = 0;

const getLength = (point) => Math.hypot(...point);
const sortDescending = (items, getKey) => items.toSorted((a, b) => getKey(b) - getKey(a));

function formatNumber(value) {
  const rounded = Number(value.toPrecision(4));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e6);
  return (isPlain ? String(rounded) : rounded.toExponential()).replace(/^-/, "−");
}

function appendElement(parent, tag, attributes = {}, text = "") {
  const namespace = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const element = parent.appendChild(document.createElementNS(namespace, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function computeTicks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((s) => (high - low) / s <= 7);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** Return the ranges, with equal scales on both axes, that hold `points`. */
function computeEqualRanges(points, margin) {
  const sizes = [FRAME.right - FRAME.left, FRAME.bottom - FRAME.top];
  const ranges = [0, 1].map((axis) => [Math.min, Math.max].map((f) => f(...points.map((p) => p[axis]))));
  const scale = Math.max(...ranges.map(([low, high], axis) => (high - low) / sizes[axis])) || 0.01;
  return ranges.map(([low, high], axis) =>
    [-1, 1].map((sign) => (low + high) / 2 + sign * (0.5 + margin) * scale * sizes[axis]),
  );
}

class Plot {
  #obstacles = []; // pixel positions that a label should not cover
  #labelBoxes = [];

  constructor(id, titles, ranges) {
    Object.assign(this, { id, titles, ranges, container: getElement(id) });
    this.container.replaceChildren();
    const attributes = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": titles.join(" against ") };
    this.svg = appendElement(this.container, "svg", attributes);
    const { left, right, top, bottom } = FRAME;
    const [x0, y0] = this.toPixels([0, 0]);
    this.drawPath(`M${left},${top}V${bottom}H${right}M${x0},${top}V${bottom}M${left},${y0}H${right}`, "axis");
    for (const tick of computeTicks(...ranges[0])) {
      const x = this.toPixels([tick, 0])[0];
      if (x < WIDTH - 14) this.drawText(formatNumber(tick), { x, y: bottom + 11, class: "axis" });
    }
    for (const tick of computeTicks(...ranges[1])) {
      const y = this.toPixels([0, tick])[1];
      if (y > 6) this.drawText(formatNumber(tick), { x: left - 4, y, class: "axis", style: "text-anchor: end" });
    }
    this.drawText(titles[0], { x: (left + right) / 2, y: HEIGHT - 9, class: "title" });
    this.drawText(titles[1], { transform: `translate(7,${(top + bottom) / 2}) rotate(-90)`, class: "title" });
  }

  toPixels(point) {
    const [u, v] = this.ranges.map(([low, high], axis) => (point[axis] - low) / (high - low));
    return [FRAME.left + u * (FRAME.right - FRAME.left), FRAME.bottom - v * (FRAME.bottom - FRAME.top)];
  }

  drawPath(d, className = "") {
    return appendElement(this.svg, "path", { d, class: className });
  }

  drawText(text, attributes) {
    return appendElement(this.svg, "text", attributes, text);
  }

  drawPoints(points, getStyle) {
    const [r, opacity] = points.length > 500 ? [1.7, 0.65] : [3, 0.85];
    points.forEach((point, row) => {
      const [cx, cy] = this.toPixels(point);
      appendElement(this.svg, "circle", { cx, cy, r, opacity, class: "point", ...getStyle(row) });
      this.#obstacles.push([cx, cy]);
    });
  }

  /** Draw an arrow from the origin for each `{ name, point, isSupplementary }`, then the names. */
  drawArrows(arrows) {
    const [x0, y0] = this.toPixels([0, 0]);
    for (const { point, isSupplementary } of arrows) {
      const [x, y] = this.toPixels(point);
      const angle = Math.atan2(y - y0, x - x0);
      const [a, b] = [-0.4, 0.4].map((turn) => [x - 6 * Math.cos(angle + turn), y - 6 * Math.sin(angle + turn)]);
      this.drawPath(`M${x0},${y0}L${x},${y}`, isSupplementary ? "supplementary dashed" : "");
      this.drawPath(`M${a}L${x},${y}L${b}`, isSupplementary ? "supplementary" : "");
      for (let i = 1; i <= 30; i++) this.#obstacles.push([x0 + ((x - x0) * i) / 30, y0 + ((y - y0) * i) / 30]);
    }
    for (const { name, point, isSupplementary } of arrows) {
      this.drawLabel(name, point, isSupplementary ? "supplementary" : "", 150);
    }
  }

  /** Write `text` at the nearest position that covers nothing, or leave it out if there is none. */
  drawLabel(text, point, className, maxDistance) {
    const label = this.drawText(text.length > 24 ? `${text.slice(0, 15)}…${text.slice(-8)}` : text, { class: `label ${className}` });
    const [halfWidth, halfHeight] = [label.getBBox().width / 2 + 1, label.getBBox().height / 2];
    const [[x0, y0], [ax, ay]] = [[0, 0], point].map((p) => this.toPixels(p));
    for (let distance = 4; distance <= maxDistance; distance += 5) {
      for (let turn = 0; turn < 24; turn++) {
        const angle = Math.atan2(ay - y0, ax - x0) + ((-1) ** turn * Math.ceil(turn / 2) * Math.PI) / 12;
        const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
        const [endX, endY] = [ax + dx * distance, ay + dy * distance];
        const norm = Math.max(Math.abs(dx), Math.abs(dy));
        const [x, y] = [endX + (dx / norm) * halfWidth, endY + (dy / norm) * halfHeight];
        const overlaps = ([cx, cy, w = 3, h = 3]) => Math.abs(cx - x) < halfWidth + w && Math.abs(cy - y) < halfHeight + h;
        const isInside = x - halfWidth > FRAME.left && x + halfWidth < WIDTH && y > halfHeight && y + halfHeight < FRAME.bottom;
        if (!isInside || this.#labelBoxes.some(overlaps) || this.#obstacles.some(overlaps)) continue;
        label.setAttribute("transform", `translate(${x},${y})`);
        this.drawPath(`M${ax},${ay}L${endX},${endY}`, "axis");
        this.#labelBoxes.push([x, y, halfWidth, halfHeight]);
        return;
      }
    }
    label.remove();
  }

  /** Name the first rows of `order`, and any row on hover, tap, focus or an arrow key. */
  identifyRows(points, order, namedCount) {
    for (const row of order.slice(0, namedCount)) this.drawLabel(data.names[row], points[row], "name", 45);
    const { svg } = this;
    const pixels = points.map((point) => this.toPixels(point));
    const ring = appendElement(svg, "circle", { class: "ring selection", "stroke-width": 2 });
    const tooltip = appendElement(this.container, "div", { class: "tooltip", role: "status" });
    let selectedRow;
    const selectRow = (selectors[this.id] = (row) => {
      selectedRow = row;
      ring.setAttribute("r", row === undefined ? 0 : 6);
      tooltip.textContent = row === undefined ? "" : describeRow(row, this.titles, points[row]);
      if (row === undefined) return;
      ring.setAttribute("transform", `translate(${pixels[row]})`);
      const [u, v] = [(100 * pixels[row][0]) / WIDTH, (100 * pixels[row][1] * svg.clientHeight) / HEIGHT / this.container.clientHeight];
      tooltip.style.cssText = `${u < 50 ? `left: ${u + 2}` : `right: ${102 - u}`}%; ${v < 50 ? `top: ${v + 2}` : `bottom: ${102 - v}`}%`;
    });
    const selectNearestRow = (event) => {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
      const getDistance = (row) => Math.hypot(pixels[row][0] - x, pixels[row][1] - y);
      const nearest = rows.reduce((a, b) => (getDistance(b) < getDistance(a) ? b : a));
      selectRow(getDistance(nearest) < MAX_POINTER_DISTANCE ? nearest : undefined);
    };
    svg.setAttribute("tabindex", 0);
    svg.setAttribute("role", "application");
    svg.ariaLabel += ". The arrow keys move between rows.";
    svg.onpointermove = svg.onclick = selectNearestRow;
    svg.onpointerleave = (event) => event.pointerType === "mouse" && selectRow(findRows()[matchIndex]);
    svg.addEventListener("focus", () => selectRow(selectedRow ?? order[0]));
    svg.addEventListener("blur", () => selectRow(findRows()[matchIndex]));
    svg.onkeydown = (event) => {
      const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowDown: [1, -1], ArrowUp: [1, 1] }[event.key];
      if (event.key === "Escape") selectRow();
      if (!move) return;
      event.preventDefault();
      const sorted = rows.toSorted((a, b) => points[a][move[0]] - points[b][move[0]]);
      selectRow(sorted.at((sorted.indexOf(selectedRow) + move[1]) % rows.length));
    };
    if (rows.length < data.rowCount) {
      const [shown, total] = [rows.length, data.rowCount].map((count) => count.toLocaleString("en"));
      appendElement(this.container, "div", { class: "legend" }, `${shown} of ${total} rows: a random sample and the most extreme`);
    }
  }
}

function describeRow(row, titles, point) {
  const label = data.groups ? data.groupNames[data.groups[row]] : data.labelValues?.[row];
  const coordinates = titles.map((title, axis) => `${title.split(" (")[0]} ${formatNumber(point[axis])}`);
  const lines = [data.names[row], label != null && `${data.labelName}: ${label}`, coordinates.join(", ")];
  return [...lines, data.flagged?.[row] && "flagged as an outlier"].filter(Boolean).join("\n");
}

/** Append the legend of the labels, and return a function that gives a row's attributes. */
function drawLegend(container) {
  const legend = appendElement(container, "div", { class: "legend" });
  if (data.labelValues) {
    const [low, high] = [Math.min, Math.max].map((f) => f(...data.labelValues.filter(Number.isFinite)));
    appendElement(legend, "span", {}, `${data.labelName}: ${formatNumber(low)}`);
    appendElement(legend, "span", { class: "gradient", style: `background: linear-gradient(90deg in oklch decreasing hue, ${LOW_COLOR}, ${HIGH_COLOR})` });
    appendElement(legend, "span", {}, formatNumber(high));
    return (row) => {
      const percentage = ((100 * (data.labelValues[row] - low)) / (high - low)).toFixed();
      const color = `color-mix(in oklch decreasing hue, ${LOW_COLOR}, ${HIGH_COLOR} ${percentage}%)`;
      return { style: `color: ${data.labelValues[row] === null ? "gray" : color}` };
    };
  }
  if (!data.groups) return () => ({ style: "color: var(--blue)" });
  const getStyle = (group) => `color: ${CLASS_COLORS[group % 10]}`;
  data.groupNames.forEach((name, group) => {
    const entry = appendElement(legend, "span");
    appendElement(entry, "span", { style: getStyle(group) }, group < 10 ? "● " : "○ ");
    entry.append(name);
  });
  return (row) => ({ style: getStyle(data.groups[row]), class: data.groups[row] < 10 ? "point" : "point ring" });
}

function drawComponents() {
  const axes = ["x-axis", "y-axis"].map((id) => getElement(id).selectedIndex);
  const titles = axes.map((axis) => data.axes[axis]);
  const points = rows.map((row) => axes.map((axis) => data.scores[axis][row]));
  const listArrows = (key) => {
    const features = data.features.filter((feature) => feature[key]);
    const arrows = features.map((f) => ({ name: f.name, point: axes.map((axis) => f[key][axis]), isSupplementary: !f.weights }));
    return sortDescending(arrows, (arrow) => getLength(arrow.point));
  };

  const arrows = listArrows("weights").slice(0, data.maxArrows);
  const radius = Math.max(...points.map(getLength)) || 1;
  const factor = (0.75 * radius) / (getLength(arrows[0]?.point ?? []) || 1);
  for (const arrow of arrows) arrow.point = arrow.point.map((value) => value * factor);
  const plot = new Plot("score-plot", titles, computeEqualRanges([...points, ...arrows.map((a) => a.point)], 0.1));
  plot.drawPoints(points, drawLegend(plot.container));
  plot.drawArrows(arrows);
  // Relative to each axis's spread, or all the names would be at the ends of the longer axis.
  const spreads = axes.map((axis) => getLength(data.scores[axis]) || 1);
  const order = sortDescending(rows, (row) => getLength(points[row].map((value, axis) => value / spreads[axis])));
  plot.identifyRows(points, order, NAMED_ROW_COUNT);

  if (!getElement("correlation-plot")) return;
  const circle = new Plot("correlation-plot", titles, computeEqualRanges([[-1, -1], [1, 1]], 0.14));
  const [[cx, cy], [edge]] = [[0, 0], [1, 0]].map((point) => circle.toPixels(point));
  appendElement(circle.svg, "circle", { cx, cy, r: edge - cx, class: "ring axis", "stroke-width": 0.5 });
  const correlations = listArrows("correlations");
  const fitted = correlations.filter((arrow) => !arrow.isSupplementary);
  circle.drawPoints(fitted.slice(data.maxArrows).map((arrow) => arrow.point), () => ({ r: 1.5, class: "axis" }));
  circle.drawArrows([...correlations.filter((arrow) => arrow.isSupplementary), ...fitted.slice(0, data.maxArrows)]);
}

function drawOutliers() {
  // A statistic that overflowed is null, and so is a limit where there is nothing to test.
  if (data.distances.flat().includes(null)) return getElement("outlier-plot").append("The distances overflow, and cannot be drawn.");
  const points = rows.map((row) => data.distances.map((values) => values[row]));
  const ranges = data.distances.map((values, axis) => [0, 1.15 * Math.max(...values, data.limits[axis]) || 1]);
  const plot = new Plot("outlier-plot", ["T² (along the components)", "residual (off them)"], ranges);
  const [x, y] = plot.toPixels(data.limits);
  if (data.limits[0]) plot.drawPath(`M${x},${FRAME.top}V${FRAME.bottom}`, "dashed");
  if (data.limits[1]) plot.drawPath(`M${FRAME.left},${y}H${FRAME.right}`, "dashed");
  plot.drawPoints(points, (row) => ({ style: `color: var(${data.flagged[row] ? "--red" : "--blue"})` }));
  const order = sortDescending(rows, (row) => Math.max(...points[row].map((value, axis) => value / (data.limits[axis] || Infinity))));
  plot.identifyRows(points, order, Math.min(rows.filter((row) => data.flagged[row]).length, NAMED_ROW_COUNT));
}

/** Return the rows whose names contain the query, without regard to case or accents, exact matches first. */
function findRows() {
  const foldText = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const text = getElement("search")?.value.trim() ?? "";
  const query = foldText(text);
  const matches = query ? rows.filter((row) => foldText(data.names[row]).includes(query)) : [];
  return sortDescending(matches, (row) => (data.names[row] === text) + (foldText(data.names[row]) === query));
}

function showMatches(position = 0) {
  const matches = findRows();
  matchIndex = position % matches.length || 0;
  const scope = rows.length < data.rowCount ? " among the rows drawn" : "";
  const hint = matches.length > 1 ? "; Enter shows the next" : "";
  const message = matches.length ? `Match ${matchIndex + 1} of ${matches.length}${scope}${hint}` : `No match${scope}`;
  getElement("matches").value = getElement("search").value.trim() && message;
  for (const selectRow of Object.values(selectors)) selectRow(matches[matchIndex]);
}

if (getElement("score-plot")) {
  ["x-axis", "y-axis"].forEach((id, index) => {
    const select = getElement(id);
    select.append(...data.axes.map((title) => new Option(title)));
    select.selectedIndex = index;
    select.onchange = () => {
      drawComponents();
      showMatches(matchIndex);
    };
  });
  getElement("search").oninput = () => showMatches();
  getElement("search").addEventListener("keydown", (event) => event.key === "Enter" && showMatches(matchIndex + 1));
  getElement("controls").hidden = false;
  drawComponents();
}
if (getElement("outlier-plot")) drawOutliers();
