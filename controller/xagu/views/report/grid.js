// A maze's cells on the screen, with axes and zoom, and the SVG paths that are drawn on them.

/** @import { Bounds, Point } from "#report/digest.js" */
import { add, addButton, addSvg } from "#report/dom.js";

export const [UNKNOWN, OPEN, CLOSED] = [0, 1, 2];
/** The move to the next cell, for each heading from north clockwise. */
export const STEPS = [
  [0, 1],
  [1, 0],
  [0, -1],
  [-1, 0],
];

const CELL = 10; // in SVG units
const ZOOM_STEP = 1.5;
const LARGEST_CELL_PX = 220;
const LEAST_GROWING_SIDE = 4; // in cells
const LEGIBLE_CELL_PX = 19;

/** @type {(cell: Point) => Point} */
export const centre = ([x, y]) => [x + 0.5, y + 0.5];
/** @type {(cell: Point, step: Point) => Point} */
export const offset = ([x, y], [dx, dy]) => [x + dx, y + dy];
/** @type {(a: Point, b: Point) => boolean} */
export const sameCell = (a, b) => a[0] === b[0] && a[1] === b[1];
/** @type {(cell: Point) => string} */
export const cellName = ([x, y]) => `(${x},${y})`;

/** A zoomable grid of cells. Its points are in cells, with x to the east and y to the north. */
export class Grid {
  /** @type {Point} the south-west cell, which the axes number (0,0) */
  origin = [0, 0];
  width = 0;
  height = 0;
  /** @type {number[]} the SVG view box */
  box = [];
  zoom = 1;
  scale = 1;
  /** @type {Point | null} the point that scrolling follows */
  focus = null;

  /**
   * @param {Element} parent
   * @param {number[]} size
   * @param {string} description for screen readers
   * @param {{fromTopLeft?: boolean, grows?: boolean}} options whether the axes count from 1 at the
   *   top left, and whether the grid will be given other bounds
   */
  constructor(parent, size, description, options = {}) {
    this.options = options;
    this.frame = add(parent, "div", {
      class: "grid",
      tabindex: 0,
      role: "img",
      "aria-label": description,
    });
    this.canvas = add(this.frame, "div");
    // Text has its own layer, so that it is on top and is not repainted at each move.
    this.shapeLayer = addSvg(this.canvas, "svg", {});
    this.textLayer = addSvg(this.canvas, "svg", { class: "text-layer" });
    this.axes = addSvg(this.textLayer, "g", { class: "axes" });
    this.setBounds([0, 0, ...size]);
    this.toolbar = add(parent, "div", { class: "bar" });
    addButton(this.toolbar, "Zoom in", () => this.zoomBy(ZOOM_STEP));
    addButton(this.toolbar, "Zoom out", () => this.zoomBy(1 / ZOOM_STEP));
    new ResizeObserver(() => this.fit()).observe(this.frame, { box: "border-box" });
  }

  /**
   * Sets which cells the grid holds. Whatever was drawn on it must then be drawn again.
   * @param {Bounds} bounds
   */
  setBounds([west, south, width, height]) {
    const { fromTopLeft, grows } = this.options;
    Object.assign(this, { origin: [west, south], width, height });
    // A grid that grows stays square, so that the page does not jump.
    const side = Math.max(width, height, LEAST_GROWING_SIDE);
    const [padX, padY] = [width, height].map((cells) => (grows ? (side - cells) * CELL : 0));
    this.box = [-7 - padX / 2, -2 - padY / 2, width * CELL + 9 + padX, height * CELL + 9 + padY];
    this.frame.style.aspectRatio = `${this.box[2]}/${this.box[3]}`;
    for (const layer of this.canvas.children) layer.setAttribute("viewBox", this.box.join(" "));
    this.axes.replaceChildren();
    const every = Math.ceil(Math.max(width, height) / 32);
    for (let x = 0; x < width; x += every) {
      this.addLabel(this.axes, [west + x + 0.5, south - 0.36], fromTopLeft ? x + 1 : x);
    }
    for (let y = 0; y < height; y += every) {
      this.addLabel(this.axes, [west - 0.36, south + y + 0.5], fromTopLeft ? height - y : y);
    }
  }

  /**
   * Returns a point as the axes number it.
   * @param {Point} point
   */
  numbered([x, y]) {
    return [x - this.origin[0], y - this.origin[1]];
  }

  fit() {
    const { offsetWidth, offsetHeight } = this.frame;
    this.scale =
      this.zoom * Math.min((offsetWidth - 1) / this.box[2], (offsetHeight - 1) / this.box[3]);
    this.canvas.style.width = `${this.box[2] * this.scale}px`;
    this.canvas.style.height = `${this.box[3] * this.scale}px`;
    this.frame.classList.toggle("tiny", this.scale * CELL < LEGIBLE_CELL_PX);
    if (this.focus) this.keepInView(this.focus);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    if (factor < 1 || this.scale * CELL < LARGEST_CELL_PX)
      this.zoom = Math.max(1, this.zoom * factor);
    this.fit();
  }

  /** @param {Point} point */
  keepInView(point) {
    this.focus = point;
    if (this.zoom === 1) return;
    const { frame, box, scale } = this;
    const [x, y] = this.numbered(point);
    const left = (x * CELL - box[0]) * scale - frame.clientWidth / 2;
    const top = ((this.height - y) * CELL - box[1]) * scale - frame.clientHeight / 2;
    if (Math.abs(left - frame.scrollLeft) > frame.clientWidth / 3) frame.scrollLeft = left;
    if (Math.abs(top - frame.scrollTop) > frame.clientHeight / 3) frame.scrollTop = top;
  }

  /** @param {MouseEvent} event */
  pointOf({ clientX, clientY }) {
    const fromScreen = this.shapeLayer.getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(fromScreen);
    return offset([x / CELL, this.height - y / CELL], this.origin);
  }

  /**
   * Adds an empty path for each CSS class, the first lowest, and returns them by class.
   * @param {string[]} classes
   */
  addPaths(classes) {
    return Object.fromEntries(
      classes.map((name) => [name, addSvg(this.shapeLayer, "path", { class: name })]),
    );
  }

  /**
   * @param {Element} parent
   * @param {Point} point
   * @param {string | number} text
   */
  addLabel(parent, point, text) {
    return addSvg(parent, "text", { transform: `translate(${this.toSvg(point)})` }, text);
  }

  /** @param {Point} cell */
  contains(cell) {
    const [x, y] = this.numbered(cell);
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }

  /**
   * Returns where a cell's side is in a list of walls.
   * @param {Point} cell
   * @param {number} heading
   */
  sideIndex(cell, heading) {
    const [x, y] = this.numbered(cell);
    return (y * this.width + x) * 4 + heading;
  }

  /**
   * Returns the cell that a side in a list of walls belongs to.
   * @param {number} side
   */
  cellOf(side) {
    const index = Math.floor(side / 4);
    return offset([index % this.width, Math.floor(index / this.width)], this.origin);
  }

  /** @param {Point} point */
  toSvg(point) {
    const [x, y] = this.numbered(point);
    return `${(x * CELL).toFixed(1)},${((this.height - y) * CELL).toFixed(1)}`;
  }

  /** @param {Point[]} points */
  line(points) {
    return points.length ? `M${points.map((point) => this.toSvg(point)).join("L")}` : "";
  }

  /** @param {Point[]} cells */
  lineThrough(cells) {
    return this.line(cells.map(centre));
  }

  /** @param {Point[]} cells */
  squares(cells) {
    return cells.map((cell) => `M${this.toSvg(cell)}v-${CELL}h${CELL}v${CELL}z`).join("");
  }

  get border() {
    return `M0,0h${this.width * CELL}v${this.height * CELL}H0z`;
  }

  /**
   * @param {Point} point
   * @param {number} radius in cells
   */
  cross([x, y], radius) {
    return [radius, -radius]
      .map((dy) =>
        this.line([
          [x - radius, y - dy],
          [x + radius, y + dy],
        ]),
      )
      .join("");
  }

  /**
   * @param {Point} point
   * @param {number} angle in radians anticlockwise from east
   */
  arrow([x, y], angle, size = 1) {
    const [cos, sin] = [Math.cos(angle) * size, Math.sin(angle) * size];
    const corners = [
      [0.26, 0],
      [-0.16, 0.18],
      [-0.16, -0.18],
    ].map(([ahead, left]) => [x + ahead * cos - left * sin, y + ahead * sin + left * cos]);
    return `${this.line(corners)}z`;
  }

  /**
   * Sets a wall, for each of the grid's cells that has it as a side.
   * @param {number[]} walls
   * @param {Point} cell
   * @param {number} heading
   * @param {number} state
   */
  setWall(walls, cell, heading, state) {
    const neighbour = offset(cell, STEPS[heading]);
    if (this.contains(cell)) walls[this.sideIndex(cell, heading)] = state;
    if (this.contains(neighbour)) walls[this.sideIndex(neighbour, (heading + 2) % 4)] = state;
  }

  /**
   * Returns the path of all the walls that are in one state.
   * @param {string | number[]} walls
   * @param {number} state
   */
  wallPath(walls, state) {
    let path = "";
    for (let y = 0; y < this.height; y++) {
      for (let x = 0; x < this.width; x++) {
        const [north, top] = [(y * this.width + x) * 4, (this.height - y - 1) * CELL];
        if (+walls[north] === state) path += `M${x * CELL},${top}h${CELL}`;
        if (+walls[north + 1] === state) path += `M${(x + 1) * CELL},${top}v${CELL}`;
        if (!y && +walls[north + 2] === state) path += `M${x * CELL},${top + CELL}h${CELL}`;
        if (!x && +walls[north + 3] === state) path += `M0,${top}v${CELL}`;
      }
    }
    return path;
  }

  /**
   * Labels the start and the goal in a corner of their cells, which leaves the middle for text.
   * @param {Element} group
   * @param {Point} start
   * @param {Point[]} goal
   */
  labelEnds(group, start, goal) {
    group.replaceChildren();
    this.addLabel(group, offset(start, [0.2, 0.2]), "S");
    for (const cell of goal) this.addLabel(group, offset(cell, [0.22, 0.76]), "G");
  }
}
