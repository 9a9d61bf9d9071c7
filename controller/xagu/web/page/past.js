// The Past runs tab, which lists the journals, and replays one or compares two on one clock.

/** @import { PastRun } from "#page/server.js" */
/** @import { Tab } from "#page/tabs.js" */
import { byId, handler, tickedIn } from "#page/controls.js";
import { addEditButton, hasGoal, showReplay } from "#page/replay.js";
import { offerPastMap } from "#page/run.js";
import { ask, UserError } from "#page/server.js";
import { add, addButton, addTable } from "#report/dom.js";
import { Player } from "#report/player.js";
import { RunView } from "#report/view.js";

const COLUMNS = /** @type {const} */ (["maze", "outcome", "robot", "planner", "where", "started"]);

const [list, stage] = ["past-list", "past-view"].map(byId);
/** @type {Player | null} */
let player = null;

/** @param {number | null | undefined} seconds */
const formatSeconds = (seconds, digits = 1) =>
  typeof seconds === "number" ? `${seconds.toFixed(digits)} s` : "none";

/**
 * Returns the figures by which two runs are compared.
 * @param {RunView} view
 * @returns {Record<string, string | number>}
 */
function figuresOf(view) {
  const { rows, ending } = view.run;
  const [exploreS = NaN, homeS, raceS = Infinity] = ["exploring", "coming home", "racing"].map(
    (name) => rows.phases.find(([, phase]) => phase === name)?.[0],
  );
  const moves = view.cellEntries().slice(1);
  const route = rows.routes.at(-1)?.[2];
  return {
    outcome: ending?.headline ?? "Unfinished",
    "search to the goal": formatSeconds(homeS && homeS - exploreS),
    "moves before the race": moves.filter(([seconds]) => seconds <= raceS).length,
    "moves of the route": route ? route.length - 1 : "none",
    "best race": formatSeconds(view.bestRaceS, 2),
  };
}

/** @param {string[]} journals */
async function compare(journals) {
  if (journals.length !== 2) throw new UserError("tick two runs to compare");
  const digests = await Promise.all(journals.map((name) => ask("replay", { name })));
  stage.replaceChildren();
  const controls = add(stage, "div");
  const sideBySide = add(stage, "div", { class: "compared" });
  const views = digests.map((digest) => RunView.of(sideBySide, digest));
  const [first, second] = views.map(figuresOf);
  addTable(add(stage, "div"), [
    ["", ...digests.map(({ about }) => about)],
    ...Object.keys(first).map((name) => [name, first[name], second[name]]),
  ]);
  player = new Player(views, controls);
  controls.scrollIntoView();
  player.focus();
}

/** @param {PastRun} run */
async function replay(run) {
  player = await showReplay(stage, run.id);
  const [view] = player.views;
  const { toolbar } = view.map.grid;
  const useMap = handler(() => offerPastMap(run));
  if (hasGoal(view)) addButton(toolbar, "Use its map", useMap);
  addEditButton(toolbar, run.id);
}

async function listRuns() {
  const runs = await ask("runs");
  list.replaceChildren();
  if (!runs.length) {
    add(list, "p", {}, "There are no runs yet. Each run that you start under Run is kept here.");
    return;
  }
  const rows = addTable(list, [
    ["compare", "", ...COLUMNS, "journal"],
    ...runs.map((run) => [
      "",
      "",
      ...COLUMNS.map((name) => run[name] ?? ""),
      run.id.replace(/^data:/, ""),
    ]),
  ]);
  runs.forEach((run, index) => {
    const [tickCell, buttonCell] = rows[index].cells;
    add(tickCell, "input", { type: "checkbox", value: run.id, "aria-label": `Compare ${run.id}` });
    addButton(
      buttonCell,
      "Replay",
      handler(() => replay(run)),
    );
  });
  const bar = add(list, "div", { class: "bar" });
  addButton(
    bar,
    "Compare the two that are ticked",
    handler(() => compare(tickedIn(list))),
  );
}

/** @type {Tab} */
export const pastTab = { open: listRuns, onKey: (event) => player?.onKey(event) };
