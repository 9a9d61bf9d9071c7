// Replaying a journal inside the page, and saving that replay as a file.

import { download, handler } from "#page/controls.js";
import { ask, post } from "#page/server.js";
import { store } from "#page/store.js";
import { openTab } from "#page/tabs.js";
import { addButton } from "#report/dom.js";
import { Player } from "#report/player.js";
import { RunView } from "#report/view.js";

/**
 * Replaces an element's content with a journal's replay, and returns its player.
 * @param {Element} parent
 * @param {string} journal
 */
export async function showReplay(parent, journal) {
  const digest = await ask("replay", { name: journal }).finally(() => parent.replaceChildren());
  const view = RunView.of(parent, digest);
  const player = new Player([view]);
  addSaveButton(view, journal);
  parent.scrollIntoView();
  player.focus();
  return player;
}

/**
 * Adds the button that opens a run's map in the editor, where it can be saved as a maze.
 * @param {Element} parent
 * @param {string} journal
 */
export function addEditButton(parent, journal) {
  const edit = () => {
    store.mapToEdit = journal;
    return openTab("maze");
  };
  addButton(parent, "Save or edit its map", handler(edit));
}

/**
 * Adds the button that downloads a run's report.
 * @param {RunView} view
 * @param {string} journal
 */
export function addSaveButton(view, journal) {
  const name = journal.replace(/^.*[:/]/, "").replace(/jsonl$/i, "html");
  const save = async () => download(name, await (await post("report", { name: journal })).blob());
  addButton(view.map.grid.toolbar, "Save as a page", handler(save));
}
