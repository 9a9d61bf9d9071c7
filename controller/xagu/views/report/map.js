// A run's maze at any moment: what the mouse knew, and where it had been.

const MMS_COLOURS = {
  k: "#000", b: "#00f", a: "#999", c: "#0cc", g: "#0b0", o: "#f90", r: "#f00", w: "#fff", y: "#ee0",
  B: "#007", C: "#077", A: "#444", G: "#060", R: "#700", Y: "#880",
};
const PIECE_POINTS = 60; // of the trail, so that a frame changes only its last piece
const MOST_NUMBERED_CELLS = 64 * 64;

class RunMap {
  constructor(parent, run) {
    const grid = (this.grid = new Grid(parent, run.size, "The maze as the mouse knew it"));
    Object.assign(this, { run, counts: {}, texts: new Map() });
    this.paths = grid.layers("visited ends");
    this.colours = add(grid.below, "g", { class: "colours" });
    Object.assign(this.paths, grid.layers("unknown unseen stack"));
    this.trail = add(grid.below, "g");
    Object.assign(this.paths, grid.layers("planned route walls beams body mouse fault"));
    this.words = add(grid.above, "g", { class: "texts" });
    grid.markEnds(add(grid.above, "g", { class: "letters" }), run.start, run.goal);
    setPath(this.paths.ends, grid.squares([run.start, ...run.goal]));
    if (run.trueWalls) setPath(this.paths.unseen, grid.wallPath(run.trueWalls, CLOSED));
  }

  show(seconds) {
    const { grid, paths, run } = this;
    const [walls, notes, stacks, poses, routes] = ["walls", "notes", "stacks", "poses", "routes"].map((name) => {
      const before = this.counts[name];
      return before !== (this.counts[name] = countUntil(run.rows[name], seconds));
    });
    if (walls) this.drawWalls();
    if (notes || (walls && run.flood)) this.drawNotes();
    if (stacks || walls) this.drawStack();
    if (poses) {
      const cells = [run.start, ...this.past("poses").map((row) => row.slice(1))];
      setPath(paths.visited, grid.squares([...new Map(cells.map((cell) => [grid.side(cell, 0), cell])).values()]));
      this.pose = cells.at(-1);
    }
    if (routes) {
      const past = this.past("routes"), [, kind, cells] = past.at(-1) ?? [];
      const arrived = kind === "driven" && run.goal.some((cell) => sameCell(cell, cells.at(-1)));
      const plan = !arrived && past.findLast((row) => row[1] === "planned");
      setPath(paths.planned, plan ? grid.through(plan[2]) : "");
      setPath(paths.route, kind === "driven" ? grid.through(cells) : "");
    }
    this.drawTrail(seconds);
    this.drawMouse(seconds);
  }

  past(name) { return this.run.rows[name].slice(0, this.counts[name]); }

  drawWalls() {
    const { grid, paths } = this;
    this.walls = Array.from(this.run.firstWalls, Number);
    for (const [, x, y, heading, wall] of this.past("walls")) grid.setWall(this.walls, [x, y], heading, wall);
    setPath(paths.walls, grid.wallPath(this.walls, CLOSED));
    setPath(paths.unknown, grid.wallPath(this.walls, UNKNOWN));
  }

  drawStack() {
    const stack = (this.stack = []);
    for (const [, kept, top] of this.past("stacks")) stack.splice(kept, Infinity, ...top);
    const pieces = stack.map((cell, index) => {
      const [x, y] = stack[index - 1] ?? cell;
      const heading = STEPS.findIndex(([dx, dy]) => sameCell([x + dx, y + dy], cell));
      const joined = heading >= 0 && this.walls[this.grid.side([x, y], heading)] !== CLOSED;
      return (joined ? "L" : "M") + this.grid.at(centre(cell));
    });
    setPath(this.paths.stack, pieces.join(""));
  }

  // Moves to the goal, for each cell by the number of its north side.
  flood() {
    const { grid, walls } = this;
    const moves = new Map(this.run.goal.map((cell) => [grid.side(cell, 0), 0]));
    const steps = STEPS.map((step) => grid.side(step, 0));
    for (const [side, count] of moves) {
      steps.forEach((step, heading) => {
        if (walls[side + heading] !== CLOSED && !moves.has(side + step)) moves.set(side + step, count + 1);
      });
    }
    return moves;
  }

  drawNotes() {
    const { grid, texts } = this;
    const numbered = this.run.flood && grid.width * grid.height <= MOST_NUMBERED_CELLS;
    const notes = { color: new Map(), text: numbered ? this.flood() : new Map() };
    for (const [, x, y, kind, value] of this.past("notes")) notes[kind]?.set(grid.side([x, y], 0), value);
    const cellOf = (side) => [(side / 4) % grid.width, Math.floor(side / 4 / grid.width)];
    this.colours.replaceChildren();
    for (const [side, colour] of notes.color) {
      if (!Object.hasOwn(MMS_COLOURS, colour)) continue;
      add(this.colours, "path", { d: grid.squares([cellOf(side)]), style: `fill:${MMS_COLOURS[colour]}` });
    }
    for (const side of new Set([...texts.keys(), ...notes.text.keys()])) {
      if (!texts.has(side)) texts.set(side, grid.label(this.words, centre(cellOf(side)), ""));
      const words = String(notes.text.get(side) ?? ""), element = texts.get(side);
      if (element.textContent === words) continue;
      element.textContent = words;
      element.style.fontSize = words.length > 3 ? `${14 / words.length}px` : "";
    }
  }

  drawTrail(seconds) {
    const { grid, trail, run } = this;
    const isTrue = run.rows.track.length > 0, rows = isTrue ? run.rows.track : run.rows.poses;
    const pointOf = ([, x, y]) => (isTrue ? [x / run.cellMm, y / run.cellMm] : centre([x, y]));
    const count = countUntil(rows, seconds), pieces = Math.ceil(count / PIECE_POINTS);
    if (isTrue !== this.trailIsTrue) trail.replaceChildren();
    this.trailIsTrue = isTrue;
    while (trail.childElementCount > pieces) trail.lastChild.remove();
    for (let piece = Math.max(0, trail.childElementCount - 1); piece < pieces; piece++) {
      const first = piece * PIECE_POINTS;
      const points = rows.slice(Math.max(0, first - 1), Math.min(count, first + PIECE_POINTS)).map(pointOf);
      if (!piece && !isTrue) points.unshift(centre(run.start));
      setPath(trail.children[piece] ?? add(trail, "path", { class: "trail" }), grid.line(points));
    }
  }

  // The place in cells, and the heading in radians anticlockwise from east.
  bodyAt(seconds) {
    const { cellMm, rows: { track } } = this.run;
    if (!track.length) return [...centre(this.pose), ((1 - this.pose[2]) * Math.PI) / 2];
    const count = countUntil(track, seconds);
    const before = track[Math.max(0, count - 1)], after = track[count] ?? before;
    const share = after[0] > before[0] ? (seconds - before[0]) / (after[0] - before[0]) : 0;
    const mix = (index) => before[index] + share * (after[index] - before[index]);
    return [mix(1) / cellMm, mix(2) / cellMm, mix(3)];
  }

  beamEnd([x, y], angle) {
    for (let steps = 0; steps < 80; steps++) {
      const [nextX, nextY] = [x + Math.cos(angle) / 50, y + Math.sin(angle) / 50];
      const [column, row] = [Math.floor(x), Math.floor(y)];
      const shut = (heading) => +this.run.trueWalls[this.grid.side([column, row], heading)] !== OPEN;
      if (nextY >= row + 1 ? shut(0) : nextY < row && shut(2)) break;
      if (nextX >= column + 1 ? shut(1) : nextX < column && shut(3)) break;
      [x, y] = [nextX, nextY];
    }
    return [x, y];
  }

  drawMouse(seconds) {
    const { grid, paths, run } = this;
    const [x, y, angle] = this.bodyAt(seconds);
    const [cos, sin] = [Math.cos(angle) / run.cellMm, Math.sin(angle) / run.cellMm];
    const place = ([aheadMm, leftMm]) => [x + aheadMm * cos - leftMm * sin, y + aheadMm * sin + leftMm * cos];
    setPath(paths.mouse, grid.arrow([x, y], angle));
    if (run.trueWalls) {
      setPath(paths.body, grid.line(run.outline.map(place)) + "z");
      const beam = (s) => grid.line([place(s), this.beamEnd(place(s), angle + (s[2] * Math.PI) / 180)]);
      setPath(paths.beams, run.sensors.map(beam).join(""));
    }
    const cross = [0.4, -0.4].map((dy) => grid.line([[x - 0.4, y - dy], [x + 0.4, y + dy]])).join("");
    setPath(paths.fault, run.ending?.headline === "Fault" && seconds >= run.seconds ? cross : "");
    grid.keepInView([x, y]);
  }
}
