// Setting up a robot: what it is made of, and the three steps that ready it.

tabs.robot = (() => {
  const form = byId("robot-form"), fields = form.elements, fresh = byId("robot-new"), log = byId("robot-log");
  const editor = byId("profile").querySelector("form");
  let opened = null; // the profile's name, and its text as it was

  function addPicture(parent, svg, alt) {
    add(add(parent, "div", { class: "wide", tabindex: 0 }), "img", { alt, src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  }

  // The text comes first, so that a profile with a mistake can be mended here.
  async function showRobot() {
    const name = fields.robot.value, was = await ask("robot/text", { name });
    if (name !== opened?.name || was !== opened.was) editor.elements.text.value = was ?? "";
    opened = { name, was };
    byId("profile").hidden = was === null;
    const robot = await ask("robot/wiring", { name }).finally(() => byId("wiring").replaceChildren());
    const [pictures, words] = [0, 1].map(() => add(byId("wiring"), "div"));
    add(pictures, "h2", {}, "Wiring");
    for (const warning of robot.warnings) add(pictures, "p", { class: "outcome bad" }, `Warning: ${warning}`);
    addPicture(pictures, robot.diagram, "The wiring diagram. The table of connections says the same.");
    add(pictures, "h2", {}, "Placement");
    addPicture(pictures, robot.placement, "Where the wheels and the sensors are, from above");
    add(words, "h2", {}, "Parts");
    addTable(words, robot.parts);
    add(words, "h2", {}, "Assembly");
    const steps = add(words, "ol");
    for (const step of robot.steps) add(steps, "li", {}, step.replaceAll("`", ""));
    add(words, "h2", {}, "Connections");
    addTable(words, robot.connections);
  }

  fields.robot.onchange = handler(showRobot);
  form.onsubmit = handler(async ({ submitter }) => {
    await follow(submitter.name, placeIn(fields), log);
    log.lastChild?.scrollIntoView({ block: "nearest" });
    await showRobot();
  });
  fresh.onsubmit = handler(async () => {
    let written = null;
    const { file, like } = fresh.elements;
    await follow("describe", { name: file.value, like: like.value || null }, log, (message) => (written ??= message.robot));
    if (!written) return;
    await listFiles();
    for (const select of document.querySelectorAll("select[name=robot]")) select.value = written;
    await showRobot();
  });
  editor.onsubmit = handler(async () => {
    const words = await ask("robot/save", { ...opened, text: editor.elements.text.value });
    log.replaceChildren();
    add(log, "p", {}, words);
    await showRobot();
  });

  return {
    list(files) {
      const { ideal, ...withMotors } = SIMULATORS;
      const copies = Object.fromEntries(files.robots.bundled.map((name) => [name, `the same as ${name}`]));
      fill(fields.robot, sorts(files.robots), usualRobot(files));
      fill(fields.where, { Real: portsIn(files), Rehearsal: withMotors }, "physics nominal");
      fill(fresh.elements.like, { "Any robot": { "": "ask me, one by one" }, Bundled: copies });
    },
    open: showRobot,
    take({ robot, where }) {
      fields.robot.value = robot.value;
      if (where.value !== "ideal") fields.where.value = where.value;
      return openTab("robot");
    },
  };
})();
