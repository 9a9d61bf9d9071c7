// All that is shown of one run. A replay gets its rows at once, and a live run as they come.

const ROWS = ["walls", "poses", "stacks", "phases", "races", "routes", "notes", "track"];
const STACK_SHOWN = 24;

class RunView {
  constructor(parent, facts) {
    const names = [...ROWS, ...facts.plots.flatMap((plot) => Object.keys(plot.lines))];
    const run = (this.run = { ...facts, seconds: 0, ending: null, rows: Object.fromEntries(names.map((name) => [name, []])) });
    this.root = add(parent, "article", { class: "run" });
    const header = add(this.root, "header");
    add(header, "h2", {}, run.name);
    add(header, "p", { class: "about" }, run.about);
    this.outcome = add(header, "p", { class: "outcome", role: "status" });
    this.controls = add(header, "div");
    const figure = add(this.root, "div", { class: "figure" });
    this.map = new RunMap(figure, run);
    const side = (this.side = add(this.root, "div", { class: "side" }));
    this.moment = add(side, "p", { class: "moment" });
    this.phases = add(side, "div", { class: "bar phases" });
    this.stack = add(side, "p", { class: "stack-list" });
    this.plots = run.plots.map((plot) => new Plot(side, run, plot));
    const keys = [["trail", "trail"], ["stack", "stack"], ["planned", "planned race"], ["route", "cells raced"]];
    const key = addKey(side, run.trueWalls ? [...keys, ["unseen", "wall not yet seen"]] : keys);
    if (run.flood) add(key, "span", {}, "Numbers: moves to the goal, if no unseen wall is in the way. Zoom in if none shows.");
  }

  extend({ seconds, rows, ending }) {
    for (const [name, more] of Object.entries(rows)) for (const row of more) this.run.rows[name].push(row);
    Object.assign(this.run, { seconds, ending });
  }

  get bestRaceS() {
    const times = this.run.rows.races.map(([, seconds]) => seconds);
    return times.length ? Math.min(...times) : null;
  }

  // No more rows will come. `jump` is called with the time of a phase or a cell that is chosen.
  finish(jump) {
    const { run, map, bestRaceS } = this;
    const { headline, words } = run.ending ?? { headline: "The journal breaks off" };
    const race = bestRaceS === null ? "" : ` in all; ${run.rows.races.length > 1 ? "best " : ""}race ${bestRaceS.toFixed(2)} s`;
    this.outcome.textContent = `${headline} after ${run.seconds.toFixed(1)} s${race}${words ? `: ${words}` : "."}`;
    this.outcome.classList.toggle("bad", !["Arrived", "Stopped"].includes(headline));
    this.outcome.classList.toggle("good", headline === "Arrived");
    for (const [seconds, phase] of run.rows.phases) {
      const time = run.rows.races.find(([began]) => began === seconds)?.[1];
      addButton(this.phases, time ? `${phase}, ${time.toFixed(2)} s` : phase, () => jump(seconds));
    }
    const field = add(map.grid.tools, "input", { size: 9, placeholder: "Go to x,y", "aria-label": "Go to the cell x,y" });
    const visit = (cell) => {
      const times = this.entries().filter(([, ...entered]) => sameCell(entered, cell)).map(([seconds]) => seconds);
      if (times.length) jump(times.find((seconds) => seconds > this.seconds) ?? times[0]);
      else this.moment.textContent = `It never entered ${cellName(cell)}.`;
    };
    field.onkeydown = ({ key }) => {
      if (key !== "Enter") return;
      if (/\d\D+\d/.test(field.value)) visit(field.value.match(/\d+/g).map(Number));
      else this.moment.textContent = "Type a cell as x,y, such as 3,2.";
    };
    map.grid.paper.onclick = (event) => visit(map.grid.pointOf(event).map(Math.floor));
  }

  // The time and the cell of each move into another.
  entries() {
    const poses = [[0, ...this.run.start], ...this.run.rows.poses];
    return poses.filter((row, index) => !index || !sameCell(row.slice(1), poses[index - 1].slice(1)));
  }

  show(seconds) {
    const { run, map } = this;
    this.seconds = seconds = Math.min(seconds, run.seconds);
    map.show(seconds);
    for (const plot of this.plots) plot.show(seconds);
    const phase = lastBy(run.rows.phases, seconds)?.[1] ?? "connecting";
    const at = run.ending?.headline === "Fault" && seconds >= run.seconds ? "last counted at" : "at";
    setText(this.moment, `${seconds.toFixed(1)} s, ${phase}, ${at} ${cellName(map.pose)}`);
    const top = map.stack.slice(-STACK_SHOWN).reverse().map(cellName).join(" ");
    setText(this.stack, top && `Stack of ${map.stack.length}, top first: ${top}${map.stack.length > STACK_SHOWN ? " …" : ""}`);
  }
}
