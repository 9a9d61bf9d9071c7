// A learner's program beside its run: the source with its current line marked, and its prints.

/** @import { Run } from "#report/digest.js" */
import { countUntil, programsRemark } from "#report/digest.js";
import { add, addButton, setText } from "#report/dom.js";

const PRINTS_SHOWN = 200;

/**
 * Shows a run's program at one moment, and stays hidden in a run that has none.
 * Many lines share one time, so the panel's place is a count of the run's `steps`.
 */
export class SourcePanel {
  count = 0;
  drawn = ""; // what is on show, so that a frame with no change costs nothing
  /** @type {Element | undefined} */
  marked = undefined;
  /** @type {(seconds: number) => void} */
  seek = () => {};

  /**
   * @param {Element} parent
   * @param {Run} run
   */
  constructor(parent, run) {
    this.run = run;
    this.root = add(parent, "div", { class: "source", hidden: true });
    this.bar = add(this.root, "div", { class: "bar" });
    this.title = add(this.bar, "h3");
    this.lines = add(this.root, "ol", { tabindex: 0, "aria-label": "The program" });
    this.message = document.createElement("p");
    this.prints = add(this.root, "pre", { tabindex: 0, "aria-label": "What it has printed" });
  }

  /**
   * Adds the buttons that step by line, once the run is whole.
   * @param {(seconds: number) => void} seek
   */
  finish(seek) {
    this.seek = seek;
    addButton(this.bar, "Previous line", () => this.step(-1), { title: "Shift and left arrow" });
    addButton(this.bar, "Next line", () => this.step(1), { title: "Shift and right arrow" });
    const { stepsFromS } = this.run;
    if (stepsFromS === undefined) return;
    const note = `The run is long, so its lines and prints are kept from ${stepsFromS.toFixed(0)} s.`;
    add(this.root, "p", { class: "about" }, note);
  }

  /** @param {number} seconds */
  show(seconds) {
    this.draw(countUntil(this.run.rows.steps, seconds), seconds >= this.run.seconds);
  }

  /** @param {number} direction 1 for the next line that ran, or -1 for the previous one */
  step(direction) {
    const { steps } = this.run.rows;
    const isPrint = (/** @type {number} */ index) => steps[index]?.[2] !== undefined;
    let index = this.count - 1;
    while (isPrint(index)) index--;
    index += direction;
    while (isPrint(index)) index += direction;
    const isEnd = index >= steps.length;
    this.seek(isEnd ? this.run.seconds : (steps[index]?.[0] ?? 0));
    if (!isEnd) this.draw(Math.max(0, index + 1), false);
  }

  /**
   * @param {number} count how many of the steps have happened
   * @param {boolean} isEnd
   */
  draw(count, isEnd) {
    const { rows, ending } = this.run;
    const remark = isEnd ? programsRemark(this.run) : null;
    const drawn = `${count} ${Boolean(remark)}`;
    if (!rows.sources.length || drawn === this.drawn) return;
    [this.count, this.drawn] = [count, drawn];
    if (this.root.hidden) this.addSource();
    this.showPrints();
    this.mark(remark?.line ?? rows.steps[count - 1]?.[1] ?? 0, remark?.words);
    this.root.classList.toggle("failed", Boolean(remark) && ending?.headline !== "Arrived");
  }

  addSource() {
    const [, name, source] = this.run.rows.sources[0];
    this.title.textContent = name;
    for (const line of source.trimEnd().split("\n")) add(add(this.lines, "li"), "code", {}, line);
    this.root.hidden = false;
  }

  showPrints() {
    const { steps } = this.run.rows;
    const latest = [];
    for (let index = this.count - 1; index >= 0 && latest.length < PRINTS_SHOWN; index--) {
      if (steps[index][2] !== undefined) latest.push(steps[index][2]);
    }
    setText(this.prints, latest.reverse().join("\n"));
    this.prints.scrollTop = this.prints.scrollHeight;
  }

  /**
   * Marks a line, and scrolls the source, but never the page, to keep it in view.
   * @param {number} line counted from 1, or 0 for none
   * @param {string} [words] to show under it
   */
  mark(line, words) {
    const { lines, message } = this;
    this.marked?.removeAttribute("aria-current");
    message.remove();
    this.marked = lines.children[line - 1];
    if (!this.marked) return;
    this.marked.setAttribute("aria-current", "step");
    if (words) this.marked.appendChild(message).textContent = words;
    const [box, row] = [lines.getBoundingClientRect(), this.marked.getBoundingClientRect()];
    if (row.top >= box.top && row.bottom <= box.bottom) return;
    lines.scrollTop += row.top - box.top - Math.max(0, box.height - row.height) / 2;
  }
}
