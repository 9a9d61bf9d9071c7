const OUTCOMES = {
  arrived: "Arrived",
  no_path: "No path",
  looped: "Looped",
  fault: "Fault",
  unfinished: "The journal breaks off",
};
const slider = byId("time");
const plots = run.plots.map(buildPlot);
let now = 0;
let playing = null; // the animation frame that is on order

function show(seconds) {
  slider.value = now = Math.max(0, Math.min(seconds, run.seconds));
  const phase = until(run.phases, now).at(-1)?.[1] ?? "connecting";
  byId("clock").textContent = `${phase}, ${now.toFixed(1)} s`;
  drawMap(now);
  for (const moveTo of plots) moveTo(now);
}

function pause() {
  cancelAnimationFrame(playing);
  playing = null;
  byId("play").textContent = "Play";
}

function play() {
  let lastMs = performance.now();
  const frame = () => {
    const elapsedS = (performance.now() - lastMs) / 1000;
    lastMs += elapsedS * 1000;
    show(now + elapsedS * byId("rate").value);
    if (now < run.seconds) playing = requestAnimationFrame(frame);
    else pause();
  };
  if (now >= run.seconds) show(0);
  byId("play").textContent = "Pause";
  frame();
}

function jump(seconds) {
  pause();
  show(seconds);
}

byId("play").onclick = () => (playing === null ? play() : pause());
byId("step").onclick = () => jump(run.poses[countUntil(run.poses, now)]?.[0] ?? run.seconds);
byId("back").onclick = () => jump(run.poses[countUntil(run.poses, now - 1e-4) - 1]?.[0] ?? 0);
// A slider rounds its value, so its far end is taken for the end of the run.
slider.oninput = () => jump(slider.value > run.seconds - 1e-3 ? run.seconds : +slider.value);
slider.max = run.seconds;

const [planner, robot, where, started] = run.about;
byId("about").textContent = `${robot} with ${planner}, on ${where}, ${started.slice(0, 16).replace("T", " ")}`;
byId("outcome").textContent =
  `${OUTCOMES[run.outcome]} after ${run.seconds.toFixed(1)} s` + (run.fault ? `: ${run.fault}` : "");
byId("outcome").classList.toggle("bad", run.outcome !== "arrived");
byId("key").textContent = [
  "Blue: the trail.",
  run.stacks.some(([, , top]) => top.length) && "Orange: the stack.",
  run.flood && "Numbers: moves to the goal, if no unseen wall is there.",
  "Red: the route.",
  run.trueWalls && "Grey: walls not yet seen.",
  run.fault && "Cross: the fault.",
].filter(Boolean).join(" ");
buildMap();
show(run.seconds);
