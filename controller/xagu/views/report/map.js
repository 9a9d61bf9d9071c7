// The map of a run at any moment: the walls that the mouse knew, its trail, and its pose.

/** @import { Point, Rows, Run } from "#report/digest.js" */
import { countUntil, hasFaulted } from "#report/digest.js";
import { addSvg, setPath } from "#report/dom.js";
import {
  CLOSED,
  cellName,
  centre,
  Grid,
  OPEN,
  offset,
  STEPS,
  sameCell,
  UNKNOWN,
} from "#report/grid.js";

/** @type {Record<string, string>} the colours that a program can give a cell */
const MMS_COLOURS = {
  k: "#000",
  b: "#00f",
  a: "#999",
  c: "#0cc",
  g: "#0b0",
  o: "#f90",
  r: "#f00",
  w: "#fff",
  y: "#ee0",
  B: "#007",
  C: "#077",
  A: "#444",
  G: "#060",
  R: "#700",
  Y: "#880",
  m: "#f0f",
  p: "#f8b",
};
const TRAIL_PIECE_POINTS = 60; // the trail is in pieces, so that a frame redraws only the last
const MOST_TRAIL_PIECES = 200; // older ones are left out, as a browser paints them slowly
const MAX_NUMBERED_CELLS = 64 * 64;

/** Draws a run on a grid, and redraws only the layers that a change of time affects. */
export class RunMap {
  /** @type {Partial<Record<keyof Rows, number>>} how many rows of each kind are drawn */
  counts = {};
  /** @type {Map<number, SVGTextElement>} by the index of each cell's north side */
  labels = new Map();
  /** @type {number[]} */
  walls = [];
  /** @type {number[]} the true walls that lie within the grid */
  trueWalls = [];
  /** @type {Point[]} */
  goal = [];
  /** @type {Point[]} */
  stack = [];
  trailIsTracked = false;
  /** @type {Map<string, number[]>} what `firstVisits` has found, by the name of the cell */
  visits = new Map();
  posesScanned = 0;
  oldestPiece = 0;

  /**
   * @param {Element} parent
   * @param {Run} run
   */
  constructor(parent, run) {
    const grid = new Grid(parent, run.size, "The maze as the mouse knew it", { grows: run.grows });
    this.grid = grid;
    this.run = run;
    this.pose = run.start;
    this.paths = grid.addPaths(["visited", "ends"]);
    this.colours = addSvg(grid.shapeLayer, "g", { class: "colours" });
    Object.assign(this.paths, grid.addPaths(["unknown", "unseen", "stack"]));
    this.trail = addSvg(grid.shapeLayer, "g");
    Object.assign(this.paths, grid.addPaths(["planned", "route", "walls", "beams"]));
    // The mouse is above the text, so that a cell's number does not hide it.
    const topLayer = addSvg(grid.canvas, "svg", { class: "top-layer" });
    for (const name of ["body", "mouse", "fault"]) {
      this.paths[name] = addSvg(topLayer, "path", { class: name });
    }
    this.labelGroup = addSvg(grid.textLayer, "g", { class: "texts" });
    this.letters = addSvg(grid.textLayer, "g", { class: "letters" });
  }

  /** @param {number} seconds */
  show(seconds) {
    if (this.seek("maps", seconds)) this.resize();
    const goalChanged = this.seek("goals", seconds);
    if (goalChanged) this.drawEnds();
    const wallsChanged = this.seek("walls", seconds) || goalChanged;
    if (wallsChanged) this.drawWalls();
    if (this.seek("notes", seconds) || (wallsChanged && this.run.flood)) this.drawNotes();
    if (this.seek("stacks", seconds) || wallsChanged) this.drawStack();
    if (this.seek("poses", seconds)) this.drawVisited();
    if (this.seek("routes", seconds)) this.drawRoutes();
    this.seek("cells", seconds);
    this.drawTrail(seconds);
    this.drawMouse(seconds);
  }

  /**
   * Moves one kind of row to a time, and returns whether that changes which have happened.
   * @param {keyof Rows} kind
   * @param {number} seconds
   */
  seek(kind, seconds) {
    const before = this.counts[kind];
    this.counts[kind] = countUntil(this.run.rows[kind], seconds);
    return this.counts[kind] !== before;
  }

  /**
   * Returns the rows of one kind that have happened.
   * @template {keyof Rows} Kind
   * @param {Kind} kind
   */
  past(kind) {
    return /** @type {Rows[Kind]} */ (this.run.rows[kind].slice(0, this.counts[kind]));
  }

  /** The cell that holds the mouse as it is drawn. A lost robot has counted another, its `pose`. */
  get cell() {
    const { start, rows } = this.run;
    if (!rows.track.length) return this.pose;
    const [, ...cell] = rows.cells[(this.counts.cells ?? 0) - 1] ?? [0, ...start];
    return cell;
  }

  /** The map as it was when its size last changed. */
  get lastMap() {
    const { size, firstWalls } = this.run;
    const [, bounds, walls, wallRows] = this.past("maps").at(-1) ?? [
      0,
      [0, 0, ...size],
      firstWalls,
      0,
    ];
    return { bounds, walls, wallRows };
  }

  /** Gives the grid the map's bounds, and has every layer drawn afresh. */
  resize() {
    const { grid, run } = this;
    grid.setBounds(this.lastMap.bounds);
    grid.fit();
    this.counts = { maps: this.counts.maps };
    this.labels.clear();
    this.labelGroup.replaceChildren();
    this.trail.replaceChildren();
    const [west, south, width] = run.trueBounds;
    this.trueWalls = Array(4 * grid.width * grid.height).fill(OPEN);
    Array.from(run.trueWalls ?? "", Number).forEach((state, side) => {
      const index = Math.floor(side / 4);
      const cell = [west + (index % width), south + Math.floor(index / width)];
      grid.setWall(this.trueWalls, cell, side % 4, state);
    });
    setPath(this.paths.unseen, grid.wallPath(this.trueWalls, CLOSED));
  }

  drawEnds() {
    const { grid, run } = this;
    this.goal = this.past("goals").at(-1)?.[1] ?? run.goal;
    grid.labelEnds(this.letters, run.start, this.goal);
    setPath(this.paths.ends, grid.squares([run.start, ...this.goal]));
  }

  drawWalls() {
    const { grid, paths } = this;
    const { walls, wallRows } = this.lastMap;
    this.walls = Array.from(walls, Number);
    for (const [, x, y, heading, state] of this.past("walls").slice(wallRows)) {
      grid.setWall(this.walls, [x, y], heading, state);
    }
    setPath(paths.walls, grid.wallPath(this.walls, CLOSED));
    setPath(paths.unknown, grid.wallPath(this.walls, UNKNOWN));
  }

  drawVisited() {
    const { grid } = this;
    const { start, rows } = this.run;
    const count = this.counts.poses ?? 0;
    const visited = this.firstVisits().filter(([index]) => index < count);
    const cells = [start, ...visited.map(([, ...cell]) => cell)];
    setPath(this.paths.visited, grid.squares(cells.filter((cell) => grid.contains(cell))));
    const [, ...pose] = rows.poses[count - 1] ?? [0, ...start];
    this.pose = pose;
  }

  /** Returns each cell but the start that the mouse ever enters, after the index of that pose. */
  firstVisits() {
    const { start, rows } = this.run;
    for (; this.posesScanned < rows.poses.length; this.posesScanned++) {
      const [, ...cell] = rows.poses[this.posesScanned];
      if (sameCell(cell, start) || this.visits.has(cellName(cell))) continue;
      this.visits.set(cellName(cell), [this.posesScanned, ...cell]);
    }
    return [...this.visits.values()];
  }

  drawRoutes() {
    const { grid, paths } = this;
    const routes = this.past("routes");
    const latest = routes.at(-1);
    const driven = latest?.[1] === "driven" ? latest[2] : [];
    const end = driven.at(-1);
    const arrived = end && this.goal.some((cell) => sameCell(cell, end));
    const plan = !arrived && routes.findLast(([, kind]) => kind === "planned");
    setPath(paths.planned, plan ? grid.lineThrough(plan[2]) : "");
    setPath(paths.route, grid.lineThrough(driven));
  }

  drawStack() {
    const { grid } = this;
    /** @type {Point[]} */
    const stack = [];
    const changes = this.past("stacks");
    const lastEmptied = changes.findLastIndex(([, kept]) => kept === 0);
    for (const [, kept, pushed] of changes.slice(Math.max(0, lastEmptied))) {
      stack.splice(kept, Infinity, ...pushed);
    }
    this.stack = stack.filter((cell) => grid.contains(cell)); // less any that were the outside
    const pieces = this.stack.map((cell, index) => {
      const previous = this.stack[index - 1] ?? cell;
      const heading = STEPS.findIndex((step) => sameCell(offset(previous, step), cell));
      const isJoined = heading >= 0 && this.walls[grid.sideIndex(previous, heading)] !== CLOSED;
      return (isJoined ? "L" : "M") + grid.toSvg(centre(cell));
    });
    setPath(this.paths.stack, pieces.join(""));
  }

  /** Returns each cell's distance from the goal, by the index of the cell's north side. */
  floodFill() {
    const { grid, walls } = this;
    const distances = new Map(this.goal.map((cell) => [grid.sideIndex(cell, 0), 0]));
    const strides = STEPS.map(([dx, dy]) => (dy * grid.width + dx) * 4);
    for (const [side, distance] of distances) {
      strides.forEach((stride, heading) => {
        if (walls[side + heading] === CLOSED || distances.has(side + stride)) return;
        if (!grid.contains(offset(grid.cellOf(side), STEPS[heading]))) return; // through a gap
        distances.set(side + stride, distance + 1);
      });
    }
    return distances;
  }

  /** Draws the flood fill's distances, and the colours and text that an mms program has set. */
  drawNotes() {
    const { grid, labels } = this;
    const isNumbered = this.run.flood && grid.width * grid.height <= MAX_NUMBERED_CELLS;
    /** @type {Record<string, Map<number, string | number | null>>} */
    const notes = { color: new Map(), text: isNumbered ? this.floodFill() : new Map() };
    for (const [, x, y, kind, value] of this.past("notes")) {
      notes[kind]?.set(grid.sideIndex([x, y], 0), value);
    }
    this.colours.replaceChildren();
    for (const [side, colour] of notes.color) {
      if (!colour || !Object.hasOwn(MMS_COLOURS, colour)) continue;
      const style = `fill:${MMS_COLOURS[colour]}`;
      addSvg(this.colours, "path", { d: grid.squares([grid.cellOf(side)]), style });
    }
    for (const side of new Set([...labels.keys(), ...notes.text.keys()])) {
      const label =
        labels.get(side) ?? grid.addLabel(this.labelGroup, centre(grid.cellOf(side)), "");
      labels.set(side, label);
      const text = String(notes.text.get(side) ?? "");
      if (label.textContent === text) continue;
      label.textContent = text;
      label.style.fontSize = text.length > 3 ? `${14 / text.length}px` : "";
    }
  }

  /**
   * Draws the simulator's true track if there is one, or else a line through the counted cells.
   * @param {number} seconds
   */
  drawTrail(seconds) {
    const { grid, trail, run } = this;
    const isTracked = run.rows.track.length > 0;
    const rows = isTracked ? run.rows.track : run.rows.poses;
    /** @param {number[]} row */
    const pointOf = ([, x, y]) => (isTracked ? this.fromTrack([x, y]) : centre([x, y]));
    const count = countUntil(rows, seconds);
    const pieces = Math.ceil(count / TRAIL_PIECE_POINTS);
    if (isTracked !== this.trailIsTracked) trail.replaceChildren();
    this.trailIsTracked = isTracked;
    const oldest = Math.max(0, pieces - MOST_TRAIL_PIECES);
    if (oldest !== this.oldestPiece) trail.replaceChildren();
    this.oldestPiece = oldest;
    while (trail.childElementCount > pieces - oldest) trail.lastChild?.remove();
    for (let piece = oldest + Math.max(0, trail.childElementCount - 1); piece < pieces; piece++) {
      const first = piece * TRAIL_PIECE_POINTS;
      const end = Math.min(count, first + TRAIL_PIECE_POINTS);
      const points = rows.slice(Math.max(0, first - 1), end).map(pointOf);
      if (!piece && !isTracked) points.unshift(centre(run.start));
      const path = trail.children[piece - oldest] ?? addSvg(trail, "path", { class: "trail" });
      setPath(path, grid.line(points));
    }
  }

  /**
   * Converts a point of the true track from millimetres to the grid's cells.
   * @param {Point} point
   */
  fromTrack([xMm, yMm]) {
    const { cellMm, trueBounds } = this.run;
    return offset([xMm / cellMm, yMm / cellMm], trueBounds);
  }

  /**
   * Returns the body's x and y in cells, and its heading in radians anticlockwise from east.
   * @param {number} seconds
   */
  bodyAt(seconds) {
    const { track } = this.run.rows;
    if (!track.length) return [...centre(this.pose), ((1 - this.pose[2]) * Math.PI) / 2];
    const count = countUntil(track, seconds);
    const before = track[Math.max(0, count - 1)];
    const after = track[count] ?? before;
    const fraction = after[0] > before[0] ? (seconds - before[0]) / (after[0] - before[0]) : 0;
    const [, xMm, yMm, angle] = before.map(
      (value, index) => value + fraction * (after[index] - value),
    );
    return [...this.fromTrack([xMm, yMm]), angle];
  }

  /**
   * Casts a ray, and returns where it meets a wall or has gone 1.6 cells.
   * @param {number[]} walls
   * @param {Point} origin
   * @param {number} angle
   */
  castRay(walls, [x, y], angle) {
    for (let steps = 0; steps < 80; steps++) {
      const [nextX, nextY] = [x + Math.cos(angle) / 50, y + Math.sin(angle) / 50];
      const [column, row] = [Math.floor(x), Math.floor(y)];
      /** @param {number} heading */
      const isBlocked = (heading) =>
        this.grid.contains([column, row]) &&
        walls[this.grid.sideIndex([column, row], heading)] !== OPEN;
      if (nextY >= row + 1 ? isBlocked(0) : nextY < row && isBlocked(2)) break;
      if (nextX >= column + 1 ? isBlocked(1) : nextX < column && isBlocked(3)) break;
      [x, y] = [nextX, nextY];
    }
    return [x, y];
  }

  /** @param {number} seconds */
  drawMouse(seconds) {
    const { grid, paths, run } = this;
    const [x, y, angle] = this.bodyAt(seconds);
    const [cos, sin] = [Math.cos(angle) / run.cellMm, Math.sin(angle) / run.cellMm];
    /** @param {number[]} onBody */
    const toMaze = ([aheadMm, leftMm]) => [
      x + aheadMm * cos - leftMm * sin,
      y + aheadMm * sin + leftMm * cos,
    ];
    setPath(paths.mouse, grid.arrow([x, y], angle));
    if (run.trueWalls) {
      setPath(paths.body, `${grid.line(run.outline.map(toMaze))}z`);
      const beams = run.sensors.map(([aheadMm, leftMm, degrees]) => {
        const origin = toMaze([aheadMm, leftMm]);
        const end = this.castRay(this.trueWalls, origin, angle + (degrees * Math.PI) / 180);
        return grid.line([origin, end]);
      });
      setPath(paths.beams, beams.join(""));
    }
    setPath(paths.fault, hasFaulted(run, seconds) ? grid.cross([x, y], 0.4) : "");
    grid.keepInView([x, y]);
  }
}
