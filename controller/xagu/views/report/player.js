// The controls of a replay: of one finished run, or of several on one clock.

class Player {
  constructor(parent, views) {
    Object.assign(this, { views, seconds: 0, frame: null });
    this.end = Math.max(...views.map((view) => view.run.seconds));
    const bar = add(parent, "div", { class: "bar player" });
    addButton(bar, "Back", () => this.step(-1), { title: "One cell back (left arrow)" });
    this.button = addButton(bar, "Play", () => (this.frame === null ? this.play() : this.pause()), { class: "play" });
    addButton(bar, "Step", () => this.step(1), { title: "One cell on (right arrow)" });
    this.rate = add(bar, "select", { "aria-label": "Playing speed" });
    for (const rate of [0.25, 1, 4, 16]) add(this.rate, "option", { value: rate }, `${rate}×`);
    this.rate.value = 4;
    const slider = add(bar, "input", { type: "range", min: 0, max: this.end, step: "any", "aria-label": "Time" });
    // A slider rounds its value, so its far end is taken for the end of the run.
    slider.oninput = () => this.jump(slider.value > this.end - 5e-4 ? this.end : +slider.value);
    this.slider = slider;
    for (const view of views) view.finish((seconds) => this.jump(seconds));
    this.stops = views.flatMap((view) => view.entries().map(([seconds]) => seconds)).sort((a, b) => a - b);
    this.show(this.end);
  }

  onKey(event) { onArrow(event, (way) => this.step(way)); }

  show(seconds) {
    this.slider.value = this.seconds = Math.max(0, Math.min(seconds, this.end));
    for (const view of this.views) view.show(this.seconds);
  }

  step(way) {
    const { stops, seconds } = this;
    this.jump(way > 0 ? (stops.find((stop) => stop > seconds) ?? this.end) : (stops.findLast((stop) => stop < seconds) ?? 0));
  }

  jump(seconds) {
    this.pause();
    this.show(seconds);
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    this.button.textContent = "Play";
  }

  play() {
    let lastMs = performance.now();
    const frame = () => {
      const elapsedS = (performance.now() - lastMs) / 1000;
      lastMs += elapsedS * 1000;
      this.show(this.seconds + elapsedS * this.rate.value);
      if (this.seconds < this.end && this.button.checkVisibility?.() !== false) this.frame = requestAnimationFrame(frame);
      else this.pause();
    };
    if (this.seconds >= this.end) this.show(0);
    this.button.textContent = "Pause";
    frame();
  }
}

function viewOf(parent, digest) {
  const view = new RunView(parent, digest);
  view.extend(digest);
  return view;
}

const playerFor = (view) => new Player(view.controls, [view]);
