// Past runs, to replay, or to compare two on one clock.

tabs.past = (() => {
  const list = byId("past-list"), stage = byId("past-view");
  let player = null;

  function figuresOf(view) {
    const { rows, ending } = view.run, moves = view.entries().slice(1);
    const began = (name) => rows.phases.find(([, phase]) => phase === name)?.[0];
    const [home, race] = [began("coming home"), began("racing")];
    const seconds = (value, digits = 1) => (value == null ? "none" : `${value.toFixed(digits)} s`);
    return {
      outcome: ending?.headline ?? "Unfinished",
      "search to the goal": seconds(home && home - began("exploring")),
      "moves before the race": moves.filter(([t]) => t <= (race ?? Infinity)).length,
      "moves of the route": rows.routes.length ? rows.routes.at(-1)[2].length - 1 : "none",
      "best race": seconds(view.bestRaceS, 2),
    };
  }

  async function compare(journals) {
    if (journals.length !== 2) throw new Refusal("tick two runs to compare");
    const digests = await Promise.all(journals.map((name) => ask("replay", { name })));
    stage.replaceChildren();
    const [controls, both, figures] = ["", "compared", ""].map((name) => add(stage, "div", { class: name }));
    const views = digests.map((digest) => viewOf(both, digest)), [first, second] = views.map(figuresOf);
    addTable(figures, [["", ...digests.map(({ about }) => about)], ...Object.keys(first).map((name) => [name, first[name], second[name]])]);
    player = new Player(controls, views);
    controls.scrollIntoView();
    player.button.focus({ preventScroll: true });
  }

  async function replay(run) {
    player = await replayIn(stage, run.id);
    addButton(player.views[0].map.grid.tools, "Use its map", handler(() => tabs.run.takeMap(run.id, run)));
  }

  async function open() {
    const runs = await ask("runs"), columns = ["maze", "outcome", "robot", "planner", "where", "started"];
    list.replaceChildren();
    if (!runs.length) return add(list, "p", {}, "There are no runs yet. Each that you start under Run is kept here.");
    const rows = addTable(list, [["compare", "", ...columns, "journal"], ...runs.map((run) => ["", "", ...columns.map((name) => run[name] ?? ""), run.id.replace(/^data:/, "")])]);
    rows.forEach(({ children: [tick, button] }, index) => {
      const { id } = runs[index];
      add(tick, "input", { type: "checkbox", value: id, "aria-label": `Compare ${id}` });
      addButton(button, "Replay", handler(() => replay(runs[index])));
    });
    const ticked = () => [...list.querySelectorAll(":checked")].map(({ value }) => value);
    addButton(add(list, "div", { class: "bar" }), "Compare the two that are ticked", handler(() => compare(ticked())));
  }

  return { open, onKey: (event) => player?.onKey(event) };
})();
