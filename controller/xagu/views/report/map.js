const run = JSON.parse(document.getElementById("data").textContent);
const [WIDTH, HEIGHT] = run.size;
const CELL = 10;
const UNKNOWN = 0, CLOSED = 2;
const STEPS = [[0, 1], [1, 0], [0, -1], [-1, 0]];
const MMS_COLOURS = {
  k: "#000", b: "#00f", a: "#999", c: "#0cc", g: "#0b0", o: "#f90", r: "#f00", w: "#fff", y: "#ee0",
  B: "#007", C: "#077", A: "#444", G: "#060", R: "#700", Y: "#880",
};

const byId = (id) => document.getElementById(id);

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// How many rows, each of which begins with its time, have happened by then.
function countUntil(rows, seconds) {
  let low = 0, high = rows.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle][0] <= seconds) low = middle + 1;
    else high = middle;
  }
  return low;
}
const until = (rows, seconds) => rows.slice(0, countUntil(rows, seconds));

// Points are in cells from the south-west corner.
const at = ([x, y]) => `${(x * CELL).toFixed(1)},${((HEIGHT - y) * CELL).toFixed(1)}`;
const centre = ([x, y]) => [x + 0.5, y + 0.5];
const line = (points) => (points.length ? "M" + points.map(at).join("L") : "");
const squares = (cells) => cells.map((cell) => `M${at(cell)}v-${CELL}h${CELL}v${CELL}z`).join("");
const inside = (x, y) => x >= 0 && y >= 0 && x < WIDTH && y < HEIGHT;
const side = (x, y, heading) => (y * WIDTH + x) * 4 + heading;
const draw = (id, path) => byId(id).setAttribute("d", path);
const label = (parent, point, text, style = {}) =>
  add(parent, "text", { transform: `translate(${at(point)})`, ...style }, text);

function wallsAt(seconds) {
  const walls = [...run.firstWalls].map(Number);
  for (const [, x, y, heading, wall] of until(run.walls, seconds)) {
    const [dx, dy] = STEPS[heading];
    walls[side(x, y, heading)] = wall;
    if (inside(x + dx, y + dy)) walls[side(x + dx, y + dy, heading ^ 2)] = wall;
  }
  return walls;
}

function wallPath(walls, kind) {
  let path = "";
  for (let y = 0; y < HEIGHT; y++) {
    for (let x = 0; x < WIDTH; x++) {
      if (+walls[side(x, y, 0)] === kind) path += `M${at([x, y + 1])}h${CELL}`;
      if (+walls[side(x, y, 1)] === kind) path += `M${at([x + 1, y + 1])}v${CELL}`;
    }
  }
  return path;
}

function floodNumbers(walls) {
  const moves = new Map(run.goal.map(([x, y]) => [`${x},${y}`, 0]));
  for (const [key, count] of moves) {
    const [x, y] = key.split(",").map(Number);
    STEPS.forEach(([dx, dy], heading) => {
      const near = `${x + dx},${y + dy}`;
      if (walls[side(x, y, heading)] !== CLOSED && !moves.has(near)) moves.set(near, count + 1);
    });
  }
  return moves;
}

function drawNotes(seconds, walls) {
  const notes = { color: new Map(), text: run.flood ? floodNumbers(walls) : new Map() };
  for (const [, x, y, kind, value] of until(run.notes, seconds)) notes[kind]?.set(`${x},${y}`, value);
  const cellOf = (key) => key.split(",").map(Number);
  byId("colours").replaceChildren();
  for (const [key, colour] of notes.color) {
    if (!Object.hasOwn(MMS_COLOURS, colour)) continue;
    add(byId("colours"), "path", { d: squares([cellOf(key)]), style: `fill:${MMS_COLOURS[colour]}` });
  }
  byId("texts").replaceChildren();
  for (const [key, text] of notes.text) {
    const style = `font-size:${Math.min(3.4, 14 / String(text).length)}px`;
    if (text) label(byId("texts"), centre(cellOf(key)), text, { style });
  }
}

// The true place in cells, and the heading in radians anticlockwise from east.
function bodyAt(seconds, [x, y, heading]) {
  if (!run.track.length) return [...centre([x, y]), ((1 - heading) * Math.PI) / 2];
  const count = countUntil(run.track, seconds);
  const before = run.track[Math.max(0, count - 1)], after = run.track[count] ?? before;
  const share = after[0] > before[0] ? (seconds - before[0]) / (after[0] - before[0]) : 0;
  const mix = (index) => before[index] + share * (after[index] - before[index]);
  return [mix(1) / run.cellMm, mix(2) / run.cellMm, mix(3)];
}

function beamEnd([x, y], angle) {
  for (let steps = 0; steps < 80; steps++) {
    const [nextX, nextY] = [x + Math.cos(angle) / 50, y + Math.sin(angle) / 50];
    const [column, row] = [Math.floor(x), Math.floor(y)];
    const shut = (heading) => +run.trueWalls[side(column, row, heading)] !== 1;
    if (nextY >= row + 1 ? shut(0) : nextY < row && shut(2)) break;
    if (nextX >= column + 1 ? shut(1) : nextX < column && shut(3)) break;
    [x, y] = [nextX, nextY];
  }
  return [x, y];
}

function drawMouse(seconds, pose) {
  const [x, y, angle] = bodyAt(seconds, pose);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const place = (ahead, left) => [x + ahead * cos - left * sin, y + ahead * sin + left * cos];
  const placeMm = ([ahead, left]) => place(ahead / run.cellMm, left / run.cellMm);
  draw("mouse", line([place(0.22, 0), place(-0.12, 0.14), place(-0.12, -0.14)]) + "z");
  if (run.trueWalls) {
    draw("body", line(run.outline.map(placeMm)) + "z");
    const beam = (s) => line([placeMm(s), beamEnd(placeMm(s), angle + (s[2] * Math.PI) / 180)]);
    draw("beams", run.sensors.map(beam).join(""));
  }
  const cross = line([[x - 0.4, y - 0.4], [x + 0.4, y + 0.4]]) + line([[x - 0.4, y + 0.4], [x + 0.4, y - 0.4]]);
  draw("fault", run.fault && seconds >= run.seconds ? cross : "");
}

let drawnChanges = "";

function drawMap(seconds) {
  const changes = [run.walls, run.notes].map((rows) => countUntil(rows, seconds)).join();
  if (changes !== drawnChanges) {
    drawnChanges = changes;
    const walls = wallsAt(seconds);
    draw("walls", wallPath(walls, CLOSED) + line([[0, HEIGHT], [0, 0], [WIDTH, 0]]));
    draw("unknown", wallPath(walls, UNKNOWN));
    drawNotes(seconds, walls);
  }
  const poses = [run.start, ...until(run.poses, seconds).map((row) => row.slice(1))];
  const track = until(run.track, seconds).map(([, x, y]) => [x / run.cellMm, y / run.cellMm]);
  const stack = [];
  for (const [, kept, top] of until(run.stacks, seconds)) stack.splice(kept, Infinity, ...top);
  draw("visited", squares(poses));
  draw("trail", line(run.track.length ? track : poses.map(centre)));
  draw("stack", line(stack.map(centre)));
  draw("route", seconds >= run.route[0] ? line(run.route[1].map(centre)) : "");
  drawMouse(seconds, poses.at(-1));
}

function buildMap() {
  const map = byId("map");
  map.setAttribute("viewBox", `-6 -1 ${WIDTH * CELL + 7} ${HEIGHT * CELL + 7}`);
  const groups = ["colours", "letters", "texts"];
  const layers = "visited ends colours unknown hidden trail stack route walls letters texts beams body mouse fault";
  for (const id of layers.split(" ")) add(map, groups.includes(id) ? "g" : "path", { id });
  draw("ends", squares([run.start, ...run.goal]));
  if (run.trueWalls) draw("hidden", wallPath(run.trueWalls, CLOSED));
  for (const cell of run.goal) label(byId("letters"), centre(cell), "G");
  if (!run.flood) label(byId("letters"), centre(run.start), "S");
  const every = Math.ceil(Math.max(WIDTH, HEIGHT) / 32);
  for (let x = 0; x < WIDTH; x += every) label(map, [x + 0.5, -0.33], x);
  for (let y = 0; y < HEIGHT; y += every) label(map, [-0.33, y + 0.5], y);
}
