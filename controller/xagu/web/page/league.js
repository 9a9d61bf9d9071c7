// The League tab, which runs a folder of programs and planners in some mazes, and ranks them.

/** @import { League } from "#page/server.js" */
/** @import { Tab } from "#page/tabs.js" */
/** @import { Player } from "#report/player.js" */
import { byId, download, handler, tickedIn } from "#page/controls.js";
import { runJob } from "#page/job.js";
import { ChoiceList, fileGroups, SIMULATORS, TargetLists } from "#page/lists.js";
import { showReplay } from "#page/replay.js";
import { ask, UserError } from "#page/server.js";
import { add, addButton, addTable } from "#report/dom.js";

const [form, mazeBoxes, resultsField] = ["league-form", "league-mazes", "league-results"].map(byId);
const [log, table, stage] = ["league-log", "league-table", "league-view"].map(byId);
const target = new TargetLists(form, "league");
const folders = new ChoiceList(form, "league.folder");
const results = new ChoiceList(resultsField, "league.results");

/** @type {Record<string, League>} by id */
const leagues = {};
/** @type {Player | null} */
let player = null;
let shownId = "";

/** @param {number[]} progress */
function showProgress([done, all]) {
  log.replaceChildren();
  const line = add(log, "p");
  add(line, "progress", { value: done, max: all });
  line.append(`${done} of ${all} runs`);
}

/** @param {string} id */
function showLeague(id) {
  const newestFirst = Object.keys(leagues).sort().reverse();
  results.choose(id);
  results.show({
    Leagues: Object.fromEntries(newestFirst.map((key) => [key, leagues[key].title])),
  });
  resultsField.hidden = false;
  if (id !== shownId) stage.replaceChildren();
  shownId = id;
  showTable(leagues[id]);
}

/** @param {League} league */
function showTable({ league, runs, troubles, rule, csv, progress }) {
  const [heading, ...entries] = league;
  const [done, all] = progress;
  table.replaceChildren();
  if (done < all) {
    add(
      table,
      "p",
      { class: "outcome" },
      `This table is not complete: it has ${done} of the ${all} runs.`,
    );
  }
  const mazes = [...new Set(runs.flat().map(([maze]) => maze))];
  const rows = addTable(table, [[...heading, ...mazes, "trouble"], ...entries]);
  rows.forEach((row, index) => {
    for (const maze of mazes) {
      const [, journal, result] = runs[index].find(([name]) => name === maze) ?? [];
      const cell = add(row, "td", {}, journal ? "" : (result ?? ""));
      if (!journal) continue;
      const replay = handler(async () => {
        player = await showReplay(stage, journal);
      });
      const label = `Replay ${entries[index][1]} in ${maze}`;
      addButton(cell, result ?? "Replay", replay, {
        "aria-label": label,
        "aria-description": result ?? "",
      });
    }
    add(row, "td", {}, troubles[index]);
  });
  add(table, "p", { class: "about" }, `${rule} Press a result in a maze for its replay.`);
  addButton(table, "Save as CSV", () => download("league.csv", new Blob([csv])));
}

/** @param {string[]} names */
function listMazes(names) {
  const ticked = mazeBoxes.dataset.listed ? tickedIn(mazeBoxes) : ["classroom"];
  if (mazeBoxes.dataset.listed === JSON.stringify(names)) return;
  mazeBoxes.dataset.listed = JSON.stringify(names);
  mazeBoxes.replaceChildren();
  add(mazeBoxes, "legend", {}, "Mazes");
  for (const name of names) {
    const label = add(mazeBoxes, "label");
    add(label, "input", { type: "checkbox", value: name }).checked = ticked.includes(name);
    label.append(` ${name}`);
  }
}

function runLeague() {
  const [folder, mazes] = [folders.value, tickedIn(mazeBoxes)];
  if (!folder) {
    throw new UserError(
      "there are no programs or planners here; put a folder of them in the one where `xagu web` was started",
    );
  }
  if (!mazes.length) throw new UserError("tick at least one maze");
  return runJob("league", { ...target.request(), folder, mazes }, log, (message) => {
    if (message.progress) showProgress(message.progress);
    if (!("league" in message)) return;
    leagues[message.id] = message;
    showLeague(message.id);
  });
}

form.onsubmit = handler(runLeague);
results.select.onchange = () => showLeague(results.value);

/** @type {Tab} */
export const leagueTab = {
  async open() {
    const found = await ask("leagues");
    for (const league of found) leagues[league.id] = league;
    if (found.length) showLeague(shownId || found[0].id);
  },
  listFiles(files) {
    const labels = files.leagues.map((name) => [name, name === "." ? "this folder itself" : name]);
    folders.fill({ "In this folder": Object.fromEntries(labels) });
    target.robot.fill(fileGroups(files.robots), "kit");
    target.where.fill({ Simulated: SIMULATORS });
    listMazes([...files.mazes.bundled, ...files.mazes.own]);
  },
  onKey: (event) => player?.onKey(event),
};
