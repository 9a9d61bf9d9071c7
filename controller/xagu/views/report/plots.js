const WINDOW_S = 20;
const LINE_COLOURS = ["#0060a8", "#b35400", "#007a59", "#a03d78"];

// Returns a function that moves the plot to a moment.
function buildPlot({ title, unit, lines }) {
  const box = add(byId("plots"), "div");
  add(box, "h2", {}, title);
  const series = Object.entries(lines).filter(([, points]) => points.length);
  if (!series.length) {
    add(box, "small", {}, "This robot does not report it.");
    return () => {};
  }
  const top = series.reduce((most, [, points]) => points.reduce((m, p) => Math.max(m, p[1]), most), 1);
  const legend = add(box, "p");
  const svg = box.appendChild(document.createElementNS(byId("map").namespaceURI, "svg"));
  svg.setAttribute("preserveAspectRatio", "none");
  const range = add(box, "small");
  const height = (value) => (100 - (value / top) * 94).toFixed(1);
  const readouts = series.map(([, points], index) => {
    const d = "M" + points.map(([seconds, value]) => `${seconds},${height(value)}`).join("L");
    add(svg, "path", { d, stroke: LINE_COLOURS[index] });
    return add(legend, "span", { style: `color:${LINE_COLOURS[index]}` });
  });
  if (run.fault) add(svg, "path", { d: `M${run.seconds},0v100`, stroke: "#b3261e", "stroke-dasharray": "4 3" });
  const cursor = add(svg, "path", { class: "cursor", stroke: "#222" });

  return (seconds) => {
    const span = Math.min(WINDOW_S, run.seconds) * 1.02 || 1;
    const from = Math.max(0, Math.min(seconds - span / 2, run.seconds - span / 1.02));
    svg.setAttribute("viewBox", `${from} 0 ${span} 102`);
    cursor.setAttribute("d", `M${seconds},0v102`);
    range.textContent = `${from.toFixed(0)} to ${(from + span).toFixed(0)} s; 0 to ${top} ${unit}`;
    series.forEach(([name, points], index) => {
      const [, value] = points[Math.max(0, countUntil(points, seconds) - 1)];
      readouts[index].textContent = `${name} ${value}${name ? "" : " " + unit}`;
    });
  };
}
