// A maze's squares on the screen, with its axes and a zoom. Points are in cells from the south-west.

const CELL = 10;
const UNKNOWN = 0, OPEN = 1, CLOSED = 2;
const STEPS = [[0, 1], [1, 0], [0, -1], [-1, 0]];
const ZOOM_STEP = 1.5, LARGEST_CELL_PX = 220, LEGIBLE_CELL_PX = 19;
const centre = ([x, y]) => [x + 0.5, y + 0.5];

class Grid {
  // `fromTopLeft` numbers columns and rows from 1, as the backtracker's stack does.
  constructor(parent, [width, height], label, { fromTopLeft = false } = {}) {
    Object.assign(this, { width, height, zoom: 1 });
    this.box = [-7, -2, width * CELL + 9, height * CELL + 9];
    const style = `aspect-ratio:${this.box[2]}/${this.box[3]}`;
    this.frame = add(parent, "div", { class: "grid", style, tabindex: 0, role: "img", "aria-label": label });
    this.paper = add(this.frame, "div");
    // Text is a layer of its own. It is then above all else, and is not painted again for each move.
    [this.below, this.above] = [0, 1].map(() => add(this.paper, "svg", { viewBox: this.box.join(" ") }));
    const axes = add(this.above, "g", { class: "axes" });
    const every = Math.ceil(Math.max(width, height) / 32);
    for (let x = 0; x < width; x += every) this.label(axes, [x + 0.5, -0.36], x + fromTopLeft);
    for (let y = 0; y < height; y += every) this.label(axes, [-0.36, y + 0.5], fromTopLeft ? height - y : y);
    this.tools = add(parent, "div", { class: "bar" });
    addButton(this.tools, "Zoom in", () => this.zoomBy(ZOOM_STEP));
    addButton(this.tools, "Zoom out", () => this.zoomBy(1 / ZOOM_STEP));
    new ResizeObserver(() => this.fit()).observe(this.frame, { box: "border-box" });
  }

  fit() {
    const { offsetWidth, offsetHeight } = this.frame;
    this.scale = this.zoom * Math.min((offsetWidth - 1) / this.box[2], (offsetHeight - 1) / this.box[3]);
    this.paper.style.width = `${this.box[2] * this.scale}px`;
    this.paper.style.height = `${this.box[3] * this.scale}px`;
    this.frame.classList.toggle("tiny", this.scale * CELL < LEGIBLE_CELL_PX);
    if (this.focus) this.keepInView(this.focus);
  }

  zoomBy(factor) {
    if (factor < 1 || this.scale * CELL < LARGEST_CELL_PX) this.zoom = Math.max(1, this.zoom * factor);
    this.fit();
  }

  keepInView(point) {
    this.focus = point;
    if (this.zoom === 1) return;
    const { frame, box, scale } = this;
    const left = (point[0] * CELL - box[0]) * scale - frame.clientWidth / 2;
    const top = ((this.height - point[1]) * CELL - box[1]) * scale - frame.clientHeight / 2;
    if (Math.abs(left - frame.scrollLeft) > frame.clientWidth / 3) frame.scrollLeft = left;
    if (Math.abs(top - frame.scrollTop) > frame.clientHeight / 3) frame.scrollTop = top;
  }

  pointOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.below.getScreenCTM().inverse());
    return [x / CELL, this.height - y / CELL];
  }

  // Returns a path for each class, the first lowest.
  layers(classes, parent = this.below) {
    return Object.fromEntries(classes.split(" ").map((name) => [name, add(parent, "path", { class: name })]));
  }

  holds([x, y]) { return x >= 0 && y >= 0 && x < this.width && y < this.height; }
  side([x, y], heading) { return (y * this.width + x) * 4 + heading; }
  at([x, y]) { return `${(x * CELL).toFixed(1)},${((this.height - y) * CELL).toFixed(1)}`; }
  line(points) { return points.length ? "M" + points.map((point) => this.at(point)).join("L") : ""; }
  through(cells) { return this.line(cells.map(centre)); }
  squares(cells) { return cells.map((cell) => `M${this.at(cell)}v-${CELL}h${CELL}v${CELL}z`).join(""); }
  label(parent, point, text) { return add(parent, "text", { transform: `translate(${this.at(point)})` }, text); }
  get border() { return `M0,0h${this.width * CELL}v${this.height * CELL}H0z`; }

  // A triangle that points that many radians anticlockwise from east.
  arrow([x, y], angle, size = 1) {
    const [cos, sin] = [Math.cos(angle) * size, Math.sin(angle) * size];
    const corners = [[0.26, 0], [-0.16, 0.18], [-0.16, -0.18]];
    return this.line(corners.map(([ahead, left]) => [x + ahead * cos - left * sin, y + ahead * sin + left * cos])) + "z";
  }

  setWall(walls, [x, y], heading, wall) {
    const beyond = [x + STEPS[heading][0], y + STEPS[heading][1]];
    if (this.holds(beyond)) walls[this.side([x, y], heading)] = walls[this.side(beyond, heading ^ 2)] = wall;
  }

  wallPath(walls, kind) {
    let path = kind === CLOSED ? this.border : "";
    for (let y = 0; y < this.height; y++) {
      for (let x = 0; x < this.width; x++) {
        const [side, top] = [this.side([x, y], 0), (this.height - y - 1) * CELL];
        if (y < this.height - 1 && +walls[side] === kind) path += `M${x * CELL},${top}h${CELL}`;
        if (x < this.width - 1 && +walls[side + 1] === kind) path += `M${(x + 1) * CELL},${top}v${CELL}`;
      }
    }
    return path;
  }

  // In a corner, so that the middle is left for the cell's own text.
  markEnds(group, start, goal) {
    group.replaceChildren();
    this.label(group, [start[0] + 0.2, start[1] + 0.2], "S");
    for (const [x, y] of goal) this.label(group, [x + 0.22, y + 0.76], "G");
  }
}
