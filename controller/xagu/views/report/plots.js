// Time plots of a run's telemetry: around the present moment, and over the whole run.

/** @import { PlotSpec, Run, Sample } from "#report/digest.js" */
import { countUntil } from "#report/digest.js";
import { add, addLegend, addSvg, setPath, setText } from "#report/dom.js";

const WINDOW_S = 20;
const STALE_S = 5; // an older sample says nothing of the present
const SVG = { preserveAspectRatio: "none", "aria-hidden": true };

/** A plot of some seconds around one moment, with each line's latest sample at that moment. */
export class Plot {
  windowS = WINDOW_S;
  fromS = 0;
  minimum = 0;
  maximum = 1;
  drawn = ""; // what the lines were last drawn for

  /**
   * @param {Element} parent
   * @param {Run} run
   * @param {PlotSpec} spec
   */
  constructor(parent, run, spec) {
    this.run = run;
    this.spec = spec;
    this.staleS = Math.max(STALE_S, 2 * (run.thinnedS ?? 0));
    const box = add(parent, "div", { class: "plot" });
    const heading = add(box, "header");
    add(heading, "h3", {}, spec.title);
    const lines = Object.entries(spec.lines);
    const legend = addLegend(
      heading,
      Object.fromEntries(lines.map((_, index) => [`line${index}`, ""])),
    );
    this.area = add(box, "div");
    // The cursor has its own layer, so that moving it does not repaint the lines.
    this.layers = [addSvg(this.area, "svg", SVG), addSvg(this.area, "svg", SVG)];
    this.guides = addSvg(this.layers[0], "path", { class: "guides" });
    this.lines = lines.map(([name, label], index) => ({
      samples: run.samples[name],
      label,
      scanned: 0, // how many samples `minimum` and `maximum` cover
      path: addSvg(this.layers[0], "path", { class: `line${index}` }),
      readout: add(legend.children[index], "output", { "aria-live": "off" }),
    }));
    this.cursor = addSvg(this.layers[1], "path", { class: "cursor" });
    this.caption = add(box, "small");
  }

  /** @param {number} seconds */
  show(seconds) {
    const { run, windowS } = this;
    this.fromS = Math.max(0, Math.min(seconds - windowS / 2, run.seconds - windowS * 0.99));
    const wanted = String([this.fromS, windowS, this.lines.map(({ samples }) => samples.length)]);
    if (wanted !== this.drawn) this.draw();
    this.drawn = wanted;
    setPath(this.cursor, `M${seconds},0v100`);
    for (const { samples, label, readout } of this.lines) {
      const [sampledS, value] = samples[countUntil(samples, seconds) - 1] ?? [-Infinity, ""];
      const isStale = seconds - sampledS > this.staleS && value !== "link lost";
      const age = run.thinnedS ? `, ${(seconds - sampledS).toFixed(0)} s ago` : "";
      const text = isStale ? "not reported" : this.withUnit(value) + age;
      setText(readout, label ? `${label}: ${text}` : text);
    }
  }

  draw() {
    const { fromS, windowS, run } = this;
    for (const line of this.lines) {
      for (; line.scanned < line.samples.length; line.scanned++) {
        const [, value] = line.samples[line.scanned];
        if (typeof value === "string") continue;
        this.minimum = Math.min(this.minimum, value);
        this.maximum = Math.max(this.maximum, value);
      }
    }
    const toS = fromS + windowS;
    for (const layer of this.layers) layer.setAttribute("viewBox", `${fromS} 0 ${windowS} 100`);
    const phases = run.rows.phases.filter(([seconds]) => seconds > fromS && seconds < toS);
    const marks = phases.length > 50 ? [] : phases.map(([seconds]) => `M${seconds},0v100`);
    setPath(this.guides, `M${fromS},${this.yOf(0)}H${toS}${marks.join("")}`);
    for (const { samples, path } of this.lines) {
      const first = Math.max(0, countUntil(samples, fromS) - 1);
      setPath(path, this.pathOf(samples.slice(first, countUntil(samples, toS) + 1)));
    }
    const hasSamples = this.lines.some(({ samples }) => samples.length);
    this.area.classList.toggle("empty", !hasSamples);
    const scale = `${this.minimum} to ${this.withUnit(this.maximum)}`;
    const ranges = `${fromS.toFixed(0)} to ${toS.toFixed(0)} s; ${scale}`;
    setText(this.caption, hasSamples ? ranges : "The robot has not reported this.");
  }

  /**
   * Returns a line that holds each number until the next sample, and is broken where there is none.
   * @param {Sample[]} samples
   */
  pathOf(samples) {
    let isJoined = false;
    const pieces = samples.map(([seconds, value], index) => {
      const wasJoined = isJoined;
      const nextS = samples[index + 1]?.[0] ?? seconds;
      isJoined = typeof value === "number" && nextS - seconds <= this.staleS;
      if (typeof value === "string") return "";
      const y = this.yOf(value);
      return `${wasJoined ? `V${y}` : `M${seconds},${y}`}H${isJoined ? nextS : seconds}`;
    });
    return pieces.join("");
  }

  /** @param {number} value */
  yOf(value) {
    return (96 - (92 * (value - this.minimum)) / (this.maximum - this.minimum)).toFixed(1);
  }

  /** @param {number | string} value */
  withUnit(value) {
    const { unit } = this.spec;
    return typeof value === "string" ? value : `${value}${unit === "°" ? "" : " "}${unit}`;
  }
}

/**
 * Appends the plots by which a robot is tuned, each over the whole of a finished run.
 * @param {Element} parent
 * @param {Run} run
 * @param {(seconds?: number) => void} seek called with the time that the user clicks, or with
 *   none when the plots must be drawn again
 */
export function addWholeRunPlots(parent, run, seek) {
  const section = add(parent, "div", { class: "whole-run" });
  const bar = add(section, "div", { class: "bar" });
  const span = add(add(bar, "label", {}, "Plots of "), "select");
  const wholeS = Math.max(run.seconds, 1) / 0.99;
  add(span, "option", { value: wholeS }, "the whole run");
  for (const seconds of [600, 60, 20, 5].filter((seconds) => seconds < wholeS)) {
    add(span, "option", { value: seconds }, `${seconds} s`);
  }
  const thinned = `The run is long, so every plot keeps only the lowest and highest sample of each \
${run.thinnedS} s. The CSV file has them all.`;
  const hint = `Click a plot to go to that moment. Grey lines mark zero and each new phase. Off a \
racing line, the commanded speed is a top speed.`;
  add(bar, "small", {}, run.thinnedS ? `${hint} ${thinned}` : hint);
  const specs = run.plots.filter(({ spans }) => spans.includes("run"));
  const plots = specs.map((spec) => new Plot(section, run, spec));
  for (const plot of plots) {
    plot.windowS = wholeS;
    plot.area.onclick = ({ clientX }) => {
      const { left, width } = plot.area.getBoundingClientRect();
      seek(plot.fromS + (plot.windowS * (clientX - left)) / width);
    };
  }
  span.onchange = () => {
    for (const plot of plots) plot.windowS = Number(span.value);
    seek();
  };
  return plots;
}
