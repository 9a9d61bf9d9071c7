// The playback controls of a replay.

/** @import { RunView } from "#report/view.js" */
import { add, addButton, stepOnArrow } from "#report/dom.js";

/** Plays, steps and scrubs one finished run, or several on one clock. */
export class Player {
  seconds = 0;
  /** @type {number | null} the pending animation frame, while playing */
  frame = null;

  /**
   * @param {RunView[]} views
   * @param {Element} parent
   */
  constructor(views, parent = views[0].controls) {
    this.views = views;
    this.endS = Math.max(...views.map((view) => view.run.seconds));
    const bar = add(parent, "div", { class: "bar player" });
    const toggle = () => (this.frame === null ? this.play() : this.pause());
    addButton(bar, "Back", () => this.step(-1), { title: "One cell back (left arrow)" });
    this.playButton = addButton(bar, "Play", toggle, { class: "play" });
    addButton(bar, "Step", () => this.step(1), { title: "One cell on (right arrow)" });
    this.rate = add(bar, "select", { "aria-label": "Playing speed" });
    for (const rate of [0.25, 1, 4, 16]) add(this.rate, "option", { value: rate }, `${rate}×`);
    this.rate.value = "4";
    this.slider = add(bar, "input", {
      type: "range",
      min: 0,
      max: this.endS,
      step: "any",
      "aria-label": "Time",
    });
    this.slider.oninput = () => {
      // The slider rounds its value, so its far end counts as the end of the run.
      const seconds = this.slider.valueAsNumber;
      this.seek(seconds > this.endS - 5e-4 ? this.endS : seconds);
    };
    for (const view of views) view.finish((seconds) => this.seek(seconds));
    this.stepTimes = views
      .flatMap((view) => view.visits().map(([seconds]) => seconds))
      .sort((a, b) => a - b);
    this.show(this.endS);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const source = this.views.find(({ run }) => run.rows.sources.length)?.source;
    stepOnArrow(event, (direction) => ((event.shiftKey && source) || this).step(direction));
  }

  focus() {
    this.playButton.focus({ preventScroll: true });
  }

  /** @param {number} seconds */
  show(seconds) {
    this.seconds = Math.max(0, Math.min(seconds, this.endS));
    this.slider.value = String(this.seconds);
    for (const view of this.views) view.show(this.seconds);
  }

  /** @param {number} direction 1 for the next cell, or -1 for the previous one */
  step(direction) {
    const { stepTimes, seconds } = this;
    if (direction > 0) this.seek(stepTimes.find((time) => time > seconds) ?? this.endS);
    else this.seek(stepTimes.findLast((time) => time < seconds) ?? 0);
  }

  /** @param {number} seconds */
  seek(seconds) {
    this.pause();
    this.show(seconds);
  }

  pause() {
    if (this.frame !== null) cancelAnimationFrame(this.frame);
    this.frame = null;
    this.playButton.textContent = "Play";
  }

  play() {
    let lastMs = performance.now();
    const advance = () => {
      const elapsedMs = performance.now() - lastMs;
      lastMs += elapsedMs;
      this.show(this.seconds + (elapsedMs / 1000) * Number(this.rate.value));
      const isVisible = this.playButton.checkVisibility?.() !== false;
      if (this.seconds < this.endS && isVisible) this.frame = requestAnimationFrame(advance);
      else this.pause();
    };
    if (this.seconds >= this.endS) this.show(0);
    this.playButton.textContent = "Pause";
    advance();
  }
}
