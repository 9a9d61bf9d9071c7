// The Maze tab, an editor that draws, opens, saves and prints mazes and 0/1 matrices.

/** @import { Draft } from "#page/draft.js" */
/** @import { Tab } from "#page/tabs.js" */
/** @import { Point } from "#report/digest.js" */
import {
  attempt,
  byId,
  capitalise,
  download,
  handler,
  inputIn,
  numberIn,
  selectIn,
  tickedIn,
} from "#page/controls.js";
import { DraftView, emptyDraft, randomSeed } from "#page/draft.js";
import { warnBeforeLeaving } from "#page/job.js";
import { ChoiceList, fileGroups } from "#page/lists.js";
import { offerEditorMaze } from "#page/run.js";
import { ask, post } from "#page/server.js";
import { persistEdits, store } from "#page/store.js";
import { refreshFiles } from "#page/tabs.js";
import { add, setPath } from "#report/dom.js";
import { CLOSED, centre, OPEN, offset, STEPS, sameCell } from "#report/grid.js";

const OUTER_WALL_REACH = 0.2; // in cells
// Both are in the order of the headings.
const WALL_KEYS = ["w", "d", "s", "a"];
const ARROW_KEYS = ["ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft"];

const [log, newForm, openForm, saveForm, printForm] = ["log", "new", "open", "save", "print"].map(
  (name) => byId(`maze-${name}`),
);
const fileName = inputIn(saveForm, "file");
const mazes = new ChoiceList(openForm, "maze.maze");
const robots = new ChoiceList(printForm, "maze.robot");
const { editor } = store;

/** @type {Draft[]} */
const undoStack = [];
let lastSaved = editor.isSaved ? editor.draft : null;
/** @type {Draft | null} what New last made, which may be discarded without asking */
let lastGenerated = null;
let cursor = editor.draft.start;
/** @type {Point | null} where the pointer last was in a stroke */
let strokeEnd = null;
/** @type {boolean | null} whether the stroke adds obstacles or clears them, once it has begun */
let strokeAdds = null;
let view = createView();

const chosenTool = () => tickedIn(byId("tools"))[0];
/** @type {(cells: Point[], cell: Point) => boolean} */
const includes = (cells, cell) => cells.some((other) => sameCell(other, cell));
/** @type {(cells: Point[], cell: Point) => Point[]} */
const without = (cells, cell) => cells.filter((other) => !sameCell(other, cell));
/** @type {(cells: Point[], cell: Point) => Point[]} */
const toggled = (cells, cell) => (includes(cells, cell) ? without(cells, cell) : [...cells, cell]);
/** @param {string} text */
const asSentence = (text) => capitalise(text) + (/[.?]$/.test(text) ? "" : ".");

function persist() {
  editor.isSaved = editor.draft === lastSaved;
  editor.file = fileName.value;
  persistEdits();
}

function mayDiscard() {
  return (
    [lastSaved, lastGenerated].includes(editor.draft) ||
    confirm("This maze is not saved. Discard it?")
  );
}

/** @param {string[]} lines */
function showLog(lines) {
  log.replaceChildren();
  for (const line of lines) add(log, "p", {}, line);
}

function createView() {
  const options = { description: "The maze that you edit", overlays: ["cursor-cell"] };
  const created = new DraftView(byId("editor"), editor.draft.size, options);
  const { frame, canvas } = created.grid;
  frame.role = "application";
  frame.setAttribute("aria-describedby", "editor-keys");
  frame.onkeydown = handler(onKey);
  canvas.onclick = handler(onClick);
  canvas.onpointerdown = paint;
  canvas.onpointermove = paint;
  return created;
}

/**
 * Makes a draft the current one, draws it, and shows what the server finds wrong with it.
 * @param {Draft} draft
 * @param {string[]} remarks about the file that it came from
 */
async function show(draft, remarks = []) {
  const isResized = !sameCell(editor.draft.size, draft.size);
  editor.draft = draft;
  persist();
  if (isResized) {
    view = createView();
    moveCursor(draft.start);
  }
  view.draw(draft);
  byId("wall-tool").textContent = draft.obstacles ? "Obstacle (1)" : "Wall";
  const keys = draft.obstacles
    ? "Enter clicks."
    : "W, A, S and D set or clear a wall, and Enter sets the start or a goal.";
  byId("editor-keys").textContent =
    `By keyboard: Tab to the maze, and move with the arrows. ${keys}`;
  const findings = await ask("maze/check", draft).catch((error) => [`Problem: ${error.message}.`]);
  if (draft === editor.draft) showLog([...remarks.map(asSentence), ...findings]);
}

/**
 * Shows a draft as a step that can be undone.
 * @param {Draft} draft
 * @param {string[]} [remarks]
 */
function change(draft, remarks) {
  undoStack.push(editor.draft);
  return show(draft, remarks);
}

function undo() {
  const previous = undoStack.pop();
  return previous && show(previous);
}

/** @param {Point} cell */
function moveCursor(cell) {
  if (!view.grid.contains(cell)) return;
  cursor = cell;
  setPath(view.paths["cursor-cell"], view.grid.squares([cell]));
  view.grid.keepInView(centre(cell));
}

/**
 * @param {Point} cell
 * @param {number} heading
 */
function toggleWall(cell, heading) {
  const walls = Array.from(editor.draft.walls, Number);
  const isClosed = walls[view.grid.sideIndex(cell, heading)] === CLOSED;
  view.grid.setWall(walls, cell, heading, isClosed ? OPEN : CLOSED);
  return change({ ...editor.draft, walls: walls.join("") });
}

/**
 * Applies the chosen tool to a cell. The start and the goal are never obstacles.
 * @param {Point} cell
 */
function applyTool(cell) {
  const { draft } = editor;
  const { obstacles, start, goal } = draft;
  const freed = { ...draft, obstacles: obstacles && without(obstacles, cell) };
  if (chosenTool() === "start") return change({ ...freed, start: cell });
  if (chosenTool() === "goal") return change({ ...freed, goal: toggled(goal, cell) });
  if (!obstacles || includes([start, ...goal], cell)) return;
  return change({ ...draft, obstacles: toggled(obstacles, cell) });
}

/** @param {MouseEvent} event */
function onClick(event) {
  if (strokeAdds !== null) return; // the stroke has already painted this cell
  const [x, y] = view.grid.pointOf(event);
  const setsWall = !editor.draft.obstacles && chosenTool() === "wall";
  // A click on the outer wall may land just outside it.
  const reach = setsWall ? OUTER_WALL_REACH : 0;
  const cell = [x, y].map((at, axis) => {
    if (at < 0) return Math.floor(at + reach);
    return Math.floor(at < editor.draft.size[axis] ? at : at - reach);
  });
  if (!view.grid.contains(cell)) return;
  cursor = cell;
  if (!setsWall) return applyTool(cell);
  const distancesToSides = [cell[1] + 1 - y, cell[0] + 1 - x, y - cell[1], x - cell[0]];
  return toggleWall(cell, distancesToSides.indexOf(Math.min(...distancesToSides)));
}

/**
 * Paints a matrix's obstacles along a stroke of the mouse. A finger scrolls instead.
 * @param {PointerEvent} event
 */
function paint(event) {
  if (event.type === "pointerdown") {
    strokeAdds = null;
    strokeEnd = null;
  }
  const isDragging = event.pointerType === "mouse" && event.buttons === 1;
  if (!isDragging || !editor.draft.obstacles || chosenTool() !== "wall") {
    strokeEnd = null;
    return;
  }
  const to = view.grid.pointOf(event);
  const from = strokeEnd ?? to;
  strokeEnd = to;
  // A quick stroke passes several cells between two events.
  const steps = Math.ceil(Math.max(...to.map((end, axis) => Math.abs(end - from[axis])), 1));
  for (let step = 1; step <= steps; step++) {
    const cell = from.map((start, axis) => Math.floor(start + ((to[axis] - start) * step) / steps));
    if (!view.grid.contains(cell)) continue;
    const isObstacle = includes(editor.draft.obstacles, cell);
    strokeAdds ??= !isObstacle;
    if (strokeAdds !== isObstacle) attempt(() => applyTool(cell));
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = STEPS[ARROW_KEYS.indexOf(event.key)];
  if (step) {
    event.preventDefault();
    return moveCursor(offset(cursor, step));
  }
  if (event.key === "Enter") return applyTool(cursor);
  const heading = WALL_KEYS.indexOf(event.key.toLowerCase());
  if (heading >= 0 && !editor.draft.obstacles) return toggleWall(cursor, heading);
}

async function newMaze() {
  const kind = selectIn(newForm, "kind").value;
  const size = [numberIn(newForm, "width"), numberIn(newForm, "height")];
  const gaps = selectIn(newForm, "outer").value === "gaps";
  const draft = ["empty", "blank"].includes(kind)
    ? emptyDraft(size, kind === "blank")
    : (await ask("maze/new", { kind, size, gaps, seed: randomSeed() })).draft;
  if (!mayDiscard()) return;
  lastGenerated = draft;
  await change(draft);
}

async function openMaze() {
  const { name, version, draft, remarks } = await ask("maze/open", { name: mazes.value });
  if (!mayDiscard()) return;
  fileName.value = name.replace(/\.(num|maz)$/i, "");
  editor.versions[name] = version;
  lastSaved = draft;
  await change(draft, remarks);
}

/** Opens the map of a run, if a replay has asked for that. */
async function openMap() {
  const name = store.mapToEdit;
  store.mapToEdit = null;
  if (!name || !mayDiscard()) return;
  const { draft } = await ask("maze/mapped", { name });
  fileName.value = "found";
  await change(draft, ["This is the robot's map. Press Save to keep it as a maze"]);
}

/** Saves the draft, and asks the user first if that would replace a file. */
async function saveMaze(replace = false, versions = editor.versions) {
  const { draft } = editor;
  log.querySelector(".saved")?.remove();
  const { name, version, words } = await ask("maze/save", {
    name: fileName.value,
    draft,
    replace,
    versions,
  });
  if (!words) {
    if (confirm(`${name} already exists. Replace it?`)) await saveMaze(true, { [name]: version });
    return;
  }
  lastSaved = draft;
  editor.versions[name] = version;
  persist();
  add(log, "p", { class: "saved" }, words);
  await refreshFiles();
}

/**
 * Downloads a maze's floor plan and cut list, and returns a sentence that says so.
 * @param {{name: string, draft: Draft, robot: string, paper: string}} request
 */
export async function downloadSheet(request) {
  const pdf = await (await post("maze/sheet", request)).blob();
  download(`${request.name.replace(/^.*\//, "").replace(/\.\w+$/, "")}.pdf`, pdf);
  return "The floor plan and the cut list are in your downloads. Open that PDF, and print it.";
}

async function printMaze() {
  const request = {
    name: fileName.value,
    draft: editor.draft,
    robot: robots.value,
    paper: selectIn(printForm, "paper").value,
  };
  showLog([await downloadSheet(request)]);
}

function offerGaps() {
  const isRandomWalls = ["loops", "perfect", "contest"].includes(selectIn(newForm, "kind").value);
  selectIn(newForm, "outer").disabled = !isRandomWalls;
}

offerGaps();
newForm.onchange = offerGaps;
newForm.onsubmit = handler(newMaze);
openForm.onsubmit = handler(openMaze);
saveForm.onsubmit = handler(() => saveMaze());
printForm.onsubmit = handler(printMaze);
byId("maze-undo").onclick = handler(undo);
byId("maze-run").onclick = handler(offerEditorMaze);
warnBeforeLeaving(() => editor.draft !== lastSaved);
fileName.value = editor.file;
moveCursor(cursor);
show(editor.draft);

/** @type {Tab} */
export const editorTab = {
  open: openMap,
  listFiles(files) {
    mazes.fill(fileGroups(files.mazes));
    robots.fill(fileGroups(files.robots), "kit");
    byId("folder").textContent = files.folder;
  },
};
