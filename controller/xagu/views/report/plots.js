// A plot of the seconds round a moment. A point with no value breaks its line.

const WINDOW_S = 20;
const STALE_S = 5; // after which the last point is no guide

// Between two points, on the line that joins them.
function valueAt(points, seconds) {
  const count = countUntil(points, seconds);
  const [from, before] = points[count - 1] ?? [], [to, after] = points[count] ?? [];
  if (before == null || seconds - from > STALE_S) return null;
  return after == null || to <= from ? before : before + ((after - before) * (seconds - from)) / (to - from);
}

class Plot {
  constructor(parent, run, { title, unit, lines, missing }) {
    Object.assign(this, { run, unit, missing, top: 1 });
    const box = add(parent, "div", { class: "plot" });
    const heading = add(box, "div");
    add(heading, "h3", {}, title);
    const key = addKey(heading, Object.keys(lines).map((_, index) => [`line${index}`, ""]));
    this.svg = add(box, "svg", { preserveAspectRatio: "none", "aria-hidden": true });
    this.lines = Object.entries(lines).map(([name, label], index) => ({
      points: run.rows[name],
      label,
      weighed: 0,
      path: add(this.svg, "path", { class: `line${index}` }),
      readout: add(key.children[index], "output", { "aria-live": "off" }),
    }));
    this.cursor = add(this.svg, "path", { class: "cursor" });
    this.range = add(box, "small");
  }

  show(seconds) {
    for (const line of this.lines) {
      for (; line.weighed < line.points.length; line.weighed++) this.top = Math.max(this.top, line.points[line.weighed][1]);
    }
    const from = Math.max(0, Math.min(seconds - WINDOW_S / 2, this.run.seconds - WINDOW_S * 0.98));
    this.svg.setAttribute("viewBox", `${from} 0 ${WINDOW_S} 102`);
    setPath(this.cursor, `M${seconds},0v102`);
    const reports = this.lines.some(({ points }) => points.length);
    const range = `${from.toFixed(0)} to ${(from + WINDOW_S).toFixed(0)} s; 0 to ${this.top} ${this.unit}`;
    setText(this.range, reports ? range : "The robot has not reported it.");
    for (const { points, label, path, readout } of this.lines) {
      const shown = points.slice(Math.max(0, countUntil(points, from) - 1), countUntil(points, from + WINDOW_S) + 1);
      const pieces = shown.map(([t, value], index) =>
        value == null ? "" : `${shown[index - 1]?.[1] == null ? "M" : "L"}${t},${(100 - (value / this.top) * 94).toFixed(1)}h0`);
      setPath(path, pieces.join(""));
      const value = valueAt(points, seconds);
      const words = value === null ? this.missing : `${value.toFixed(this.unit === "V" ? 1 : 0)}${label ? "" : " " + this.unit}`;
      setText(readout, label ? `${label}: ${words}` : words);
    }
  }
}
