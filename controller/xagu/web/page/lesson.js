// The backtracker, one direction at a time, beside the right-hand rule on the same matrix.

const EIGHT_STEPS = [[-1, 1], [0, 1], [1, 1], [1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0]];
const EIGHT_NAMES = ["north-west", "north", "north-east", "east", "south-east", "south", "south-west", "west"];
const FINDINGS = { outside: "is outside the matrix", obstacle: "is an obstacle", marked: "is marked already" };
const LESSON_STEP_MS = 350;

tabs.lesson = (() => {
  const form = byId("lesson-form"), slider = byId("lesson-time"), button = byId("lesson-play");
  let lesson = null, boards, timer = null;

  const compass = [];
  for (const directions of [[1, 2, 3], [8, 0, 4], [7, 6, 5]]) {
    const row = add(byId("compass"), "tr");
    for (const direction of directions) compass[direction] = add(row, "td", {}, direction || "");
  }

  const named = ([x, y], ...more) => `(${[x + 1, lesson.draft.size[1] - y, ...more].join(", ")})`;
  const beyond = ([x, y], direction) => [x + EIGHT_STEPS[direction - 1][0], y + EIGHT_STEPS[direction - 1][1]];

  function board(id, draft) {
    byId(id).replaceChildren();
    const grid = new Grid(byId(id), draft.size, "The matrix, with columns and rows counted from 1 at the top left", { fromTopLeft: true });
    const [paths, draw] = draftLayers(grid, "dead stack trail route looked mouse");
    draw(draft);
    return { grid, paths };
  }

  function backtrackerAt(step) {
    const state = { here: lesson.draft.start, stack: [], marked: [lesson.draft.start], dead: [], moves: 0 };
    state.story = `It starts at ${named(state.here)}, and tries the directions 1 to 8 in turn. Press Step.`;
    for (const [x, y, direction, finds] of lesson.tries.slice(0, step)) {
      state.look = direction ? [[x, y], direction] : null;
      const trying = direction && `From ${named([x, y])}, direction ${direction}, ${EIGHT_NAMES[direction - 1]},`;
      if (finds === "free") {
        state.stack.push(state.look);
        state.marked.push((state.here = beyond([x, y], direction)));
        state.story = `${trying} is free. Push ${named([x, y], direction)}, move there, and mark it.`;
      } else if (direction) {
        state.story = `${trying} ${FINDINGS[finds]}.`;
      } else {
        const [cell, taken] = state.stack.pop();
        state.dead.push([x, y]);
        state.here = cell;
        state.story = `${named([x, y])} has no direction left. Pop ${named(cell, taken)}, and go back there.`;
      }
      state.moves += finds === "free" || !direction;
    }
    return state;
  }

  function drawBacktracker(step) {
    const { grid, paths } = boards[0], { here, stack, marked, dead, look, story, moves } = backtrackerAt(step);
    const isOver = step >= lesson.tries.length, way = [...stack.map(([cell]) => cell), here];
    const ending = lesson.route ? `That is the goal, after ${moves} moves. The stack is the route.` : "The stack is empty, so there is no path.";
    byId("trying").textContent = isOver ? `${story} ${ending}` : story;
    setPath(paths.visited, grid.squares(marked));
    setPath(paths.dead, dead.map(([x, y]) => [0.3, 0.7].map((dy) => grid.line([[x + 0.3, y + dy], [x + 0.7, y + 1 - dy]])).join("")).join(""));
    setPath(paths.stack, grid.through(way));
    setPath(paths.route, isOver && lesson.route ? grid.through(lesson.route) : "");
    const [dx, dy] = look ? EIGHT_STEPS[look[1] - 1] : [1, 0], angle = Math.atan2(dy, dx);
    const from = look && !isOver && centre(look[0]);
    const tip = from && [from[0] + 0.75 * dx, from[1] + 0.75 * dy];
    setPath(paths.looked, from ? grid.line([from, tip]) + grid.arrow(tip, angle, 0.4) : "");
    setPath(paths.mouse, grid.arrow(centre(here), angle));
    grid.keepInView(centre(here));
    compass.forEach((cell, direction) => (cell.ariaCurrent = direction === look?.[1] ? "step" : null));
    byId("lesson-stack").replaceChildren();
    for (const [cell, direction] of [...stack].reverse()) add(byId("lesson-stack"), "li", {}, named(cell, direction));
    return moves;
  }

  function drawFollower(wanted) {
    const { grid, paths } = boards[1], { trail, outcome } = lesson.follower;
    const gone = trail.slice(0, wanted + 1), [x, y] = gone.at(-1), [wasX, wasY] = gone.at(-2) ?? [x - 1, y];
    const moves = `${gone.length - 1} move${gone.length === 2 ? "" : "s"}`;
    const endings = {
      arrived: `It reached the goal after ${moves}.`,
      looped: `After ${moves} it is where it was before, facing the same way, so it will go round for ever.`,
      no_path: "It cannot move at all.",
    };
    const going = `It tries right, ahead, left and back, never a diagonal, and remembers nothing. After ${moves} it is at ${named([x, y])}.`;
    byId("following").textContent = gone.length === trail.length ? endings[outcome] : going;
    setPath(paths.visited, grid.squares(gone));
    setPath(paths.trail, grid.through(gone));
    setPath(paths.route, gone.length === trail.length && outcome === "arrived" ? grid.through(lesson.follower.route) : "");
    setPath(paths.mouse, grid.arrow(centre([x, y]), Math.atan2(y - wasY, x - wasX)));
    grid.keepInView(centre([x, y]));
  }

  // The follower makes a move for each of the backtracker's, and then goes on alone.
  function show(step) {
    slider.value = step;
    drawFollower(drawBacktracker(+slider.value) + Math.max(0, slider.value - lesson.tries.length));
  }

  function pause() {
    clearInterval(timer);
    [timer, button.textContent] = [null, "Play"];
  }

  function stepBy(steps) {
    pause();
    if (lesson) show(+slider.value + steps);
  }

  async function begin() {
    const { matrix, side } = form.elements, size = [side.valueAsNumber, side.valueAsNumber];
    const random = () => ask("maze/new", { kind: "matrix", size, seed: randomSeed(), drivable: matrix.value === ":drivable" });
    const found = { ":drivable": random, ":any": random, [IN_EDITOR]: () => ({ draft: tabs.maze.draft() }) }[matrix.value];
    const { draft } = await (found ? found() : ask("maze/open", { name: matrix.value }));
    lesson = { draft, ...(await ask("lesson", draft)) };
    boards = ["backtracker", "follower"].map((id) => board(id, draft));
    addKey(byId("backtracker"), [["stack", "stack"], ["route", "route"]]).append("× popped. Shaded: marked.");
    addKey(byId("follower"), [["trail", "trail"], ["route", "route, less its detours"]]);
    slider.max = lesson.tries.length + Math.max(0, lesson.follower.trail.length - 1 - backtrackerAt(Infinity).moves);
    stepBy(-slider.value);
  }

  form.onsubmit = form.elements.matrix.onchange = handler(begin);
  slider.oninput = () => stepBy(0);
  byId("lesson-back").onclick = () => stepBy(-1);
  byId("lesson-step").onclick = () => stepBy(1);
  button.onclick = () => {
    if (timer !== null || !lesson) return pause();
    if (slider.value === slider.max) show(0);
    timer = setInterval(() => (slider.value === slider.max ? pause() : show(+slider.value + 1)), LESSON_STEP_MS);
    button.textContent = "Pause";
  };

  return {
    list(files) {
      const made = { ":drivable": "random, with a path", ":any": "random, perhaps with none", [IN_EDITOR]: "the one in the editor" };
      fill(form.elements.matrix, { "No file": made, ...sorts({ own: files.mazes.own, bundled: ["matrix"] }) });
    },
    open: () => lesson ?? begin(),
    onKey: (event) => onArrow(event, stepBy),
  };
})();
