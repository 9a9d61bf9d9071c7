// Asking the server, the tabs, and the lists of what there is to choose from.

const byId = (id) => document.getElementById(id);
const sentence = (words) => words.charAt(0).toUpperCase() + words.slice(1) + (/[.?]$/.test(words) ? "" : ".");
const GONE = "Xagu does not answer. Start `xagu web` again, and open the new address that it prints";
const SIMULATORS = {
  ideal: "ideal simulator",
  "physics nominal": "physics simulator (needs a compiler)",
  "physics cardboard": "physics, in crooked cardboard",
};

class Refusal extends Error {}

async function post(path, body = {}) {
  const request = { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path + location.search, request).catch(() => Promise.reject(new Refusal(GONE)));
  if (!response.ok) throw Object.assign(new Refusal(await response.text()), { status: response.status });
  return response;
}

const ask = async (path, body) => (await post(path, body)).json();

// Makes a handler that shows a refusal, and clears the last.
const handler = (act) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  byId("trouble").textContent = "";
  try {
    await act(event);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    byId("trouble").textContent = `Error: ${error.message}`;
  }
};

function download(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// `groups` has, under each heading, a list of names or the words for each. The choice is kept.
function fill(select, groups, usual) {
  const chosen = select.value || usual, listed = JSON.stringify(groups);
  if (select.dataset.listed === listed) return;
  select.dataset.listed = listed;
  select.replaceChildren();
  for (const [label, options] of Object.entries(groups)) {
    const entries = Array.isArray(options) ? options.map((name) => [name, name]) : Object.entries(options);
    const group = entries.length && add(select, "optgroup", { label });
    for (const [value, words] of entries) add(group, "option", { value }, words);
  }
  if ([...select.options].some(({ value }) => value === chosen)) select.value = chosen;
}

const sorts = ({ own, bundled }) => ({ "In this folder": own, Bundled: bundled });
const usualRobot = (files) => (files.robots.own.includes("robot.toml") ? "robot.toml" : "kit");
const portsIn = (files) => Object.fromEntries(Object.entries(files.ports).map(([name, words]) => [`port ${name}`, `robot: ${words}`]));

function placeIn({ where, robot }) {
  const [kind, world] = where.value.split(" ");
  return kind === "port" ? { robot: robot.value, port: where.value.slice(5) } : { robot: robot.value, sim: kind, world };
}

// Each tab may have `list(files)`, `open()` and `onKey(event)`.
const tabs = {};
const currentTab = () => (Object.hasOwn(tabs, location.hash.slice(1)) ? location.hash.slice(1) : "run");

async function listFiles() {
  const files = await ask("files");
  for (const tab of Object.values(tabs)) tab.list?.(files);
}

async function openTab(name = currentTab()) {
  if (name !== currentTab()) history.pushState(null, "", `#${name}`);
  for (const section of document.querySelectorAll("[data-tab]")) section.hidden = section.dataset.tab !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  await listFiles();
  await tabs[name].open?.();
}

async function replayIn(parent, journal) {
  const digest = await ask("replay", { name: journal }).finally(() => parent.replaceChildren());
  const view = viewOf(parent, digest), player = playerFor(view);
  offerReport(view.map.grid.tools, journal);
  parent.scrollIntoView();
  player.button.focus({ preventScroll: true });
  return player;
}

function offerReport(parent, journal) {
  const name = journal.split(/[:/]/).at(-1).replace(/jsonl$/i, "html");
  addButton(parent, "Save as a page", handler(async () => download(name, await (await post("report", { name: journal })).blob())));
}
