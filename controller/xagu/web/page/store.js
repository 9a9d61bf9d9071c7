// The one store of what the user has chosen. The tabs share their choices through it.

/** @import { Draft } from "#page/draft.js" */
import { emptyDraft } from "#page/draft.js";
import { ask, post, UserError } from "#page/server.js";

/**
 * The name of a drop-down list: its tab, and then its field.
 * @typedef {`run.${"where" | "robot" | "maze" | "rehearsal" | "planner"}`
 *   | `maze.${"maze" | "robot"}`
 *   | `first.${"robot" | "cable" | "radio"}` | "lesson.matrix"
 *   | `robot.${"where" | "robot" | "like"}`
 *   | `league.${"folder" | "where" | "robot" | "results"}`} ListName
 */

/**
 * @typedef {object} EditorState
 * @property {Draft} draft
 * @property {boolean} isSaved
 * @property {string} file the name to save it under
 * @property {Record<string, string>} versions of the maze files that this browser tab has seen
 */

/**
 * @typedef {{journal: string, maze: string, robot?: string, explore: boolean}} PastMap
 * @typedef {{name: string, was: string | null, text: string}} ProfileEdit
 */

/**
 * @typedef {object} Store
 * @property {Partial<Record<ListName, string>>} lists the choice in each drop-down list
 * @property {PastMap | null} pastMap the past run whose map the Run tab offers
 * @property {string | null} mapToEdit the journal whose map the Maze tab is to open
 * @property {EditorState} editor
 * @property {Record<string, ProfileEdit>} profileEdits those that are not saved, by file name
 */

/** The choices of maze or robot that are not files. */
export const [BY_HAND, IN_EDITOR, FROM_PAST_RUN] = [":by hand", ":editor", ":past"];
export const FIND_EXIT = ":find exit";

/** @type {Store} */
export const store = {
  lists: {},
  pastMap: null,
  mapToEdit: null,
  editor: { draft: emptyDraft([6, 6], false), isSaved: true, file: "maze", versions: {} },
  profileEdits: {},
  ...JSON.parse(sessionStorage.getItem("store") ?? "{}"),
};

/**
 * Returns the name of this browser tab's copy on the server. A duplicated tab inherits the name,
 * but cannot get its lock, and so takes a new one.
 * @returns {Promise<string>}
 */
function claimTabName(name = sessionStorage.getItem("tab") ?? crypto.randomUUID()) {
  sessionStorage.setItem("tab", name);
  return new Promise((resolve) => {
    navigator.locks.request(name, { ifAvailable: true }, (lock) => {
      resolve(lock ? name : claimTabName(crypto.randomUUID()));
      return lock && new Promise(() => {}); // held until the page closes
    });
  });
}

/** Returns this tab's name. A new tab first takes over the work that an earlier server left. */
async function recoverEdits() {
  const isNew = !sessionStorage.getItem("store");
  const tab = await claimTabName();
  const edits = isNew && (await ask("edits/recover", { tab }).catch(() => null));
  if (edits) {
    Object.assign(store, edits);
    persistEdits();
    location.reload(); // because the tabs read the store as they load
  }
  return tab;
}

let uploads = recoverEdits(); // a chain, so that an older copy never overtakes a newer one
let uploaded = "";

/** @param {string} tab */
async function uploadEdits(tab) {
  const { editor, profileEdits } = store;
  const isUnsaved = !editor.isSaved || Object.keys(profileEdits).length > 0;
  const request = { tab, edits: isUnsaved ? { editor, profileEdits } : null };
  if (uploaded !== JSON.stringify(request)) {
    uploaded = JSON.stringify(request);
    await post("edits/keep", request).catch(() => {}); // the tab itself still has the edits
  }
  return tab;
}

/** Keeps the edited maze and profiles across a reload of this tab, or a restart of the server. */
export function persistEdits() {
  const { editor, profileEdits } = store;
  sessionStorage.setItem("store", JSON.stringify({ editor, profileEdits }));
  uploads = uploads.then(uploadEdits);
}

/**
 * Throws a UserError if a profile has unsaved changes, because jobs read its file.
 * @param {string} name
 */
export function requireSaved(name) {
  if (!(name in store.profileEdits)) return;
  throw new UserError(
    `your changes to ${name} are not saved; under Robot, press Save the profile or Discard changes`,
  );
}

/**
 * Chooses one robot in every tab.
 * @param {string} name
 */
export function chooseRobotEverywhere(name) {
  for (const tab of /** @type {const} */ (["run", "maze", "robot", "league"])) {
    store.lists[`${tab}.robot`] = name;
  }
}
