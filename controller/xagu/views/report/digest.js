// The types of a run's digest, as digest.py writes it, and look-ups by time in its rows.

/**
 * @typedef {number[]} Point x and y in cells from the south-west corner; a pose adds a heading
 * @typedef {number[]} Bounds the south-west cell's x and y, then the width and the height
 * @typedef {[seconds: number, value: number | string]} Sample a string says why there is no number
 * @typedef {("now" | "run")[]} Spans whether a plot is of the present moment, the whole run or both
 * @typedef {{title: string, unit: string, lines: Record<string, string>, spans: Spans}} PlotSpec
 * @typedef {{headline: string, words: string, causes: string[]}} Ending
 */

/**
 * What is known of a run when it starts.
 * @typedef {object} RunHeader
 * @property {string} name
 * @property {string} about
 * @property {number[]} size
 * @property {Point} start
 * @property {Point[]} goal empty until a search for the exit has found it
 * @property {boolean} grows whether the map's size is unknown at the start
 * @property {boolean} flood whether the planner is flood fill
 * @property {string} firstWalls a digit for each side of each cell
 * @property {string | null} trueWalls known only in a simulator
 * @property {Bounds} trueBounds of `trueWalls`, from whose south-west corner the track is measured
 * @property {number} cellMm
 * @property {number[][]} outline the body's corners, in mm ahead and to the left
 * @property {number[][]} sensors each in mm ahead, mm to the left, and degrees
 * @property {PlotSpec[]} plots
 * @property {number} [thinnedS] in a long run, the interval of which only the extremes are plotted
 * @property {number} [stepsFromS] in a long run, the time before which `steps` are left out
 */

/**
 * What happened, in order. Each row begins with its time.
 * @typedef {object} Rows
 * @property {[seconds: number, x: number, y: number, heading: number, wall: number][]} walls
 * @property {[seconds: number, bounds: Bounds, walls: string, wallRows: number][]} maps
 *   the whole map after each change of its size, and how many rows of `walls` that includes
 * @property {[seconds: number, cells: Point[]][]} goals
 * @property {[seconds: number, x: number, y: number, heading: number][]} poses
 * @property {[seconds: number, kept: number, pushed: Point[]][]} stacks
 * @property {[seconds: number, phase: string][]} phases
 * @property {[seconds: number, durationS: number][]} races
 * @property {[seconds: number, kind: "planned" | "driven", cells: Point[]][]} routes
 * @property {[seconds: number, x: number, y: number, kind: string, value: string | null][]} notes
 * @property {[seconds: number, name: string, source: string][]} sources a learner's program
 * @property {[seconds: number, line: number, printed?: string][]} steps each line that the program
 *   came to, and each that it printed; line 0 means that it has ended
 * @property {[seconds: number, xMm: number, yMm: number, radians: number][]} track
 * @property {[seconds: number, x: number, y: number][]} cells each that the track enters
 */

/**
 * An update has new rows under the names in `Rows`, and new samples under the plots' line names.
 * @typedef {{seconds: number, rows: Record<string, unknown[]>, ending: Ending | null}} RunUpdate
 * @typedef {RunHeader & RunUpdate} Digest
 * @typedef {{seconds: number, ending: Ending | null}} Progress
 * @typedef {RunHeader & Progress & {rows: Rows, samples: Record<string, Sample[]>}} Run
 */

/**
 * Returns a run in which nothing has happened yet.
 * @param {RunHeader} header
 * @returns {Run}
 */
export function emptyRun(header) {
  const lineNames = header.plots.flatMap((plot) => Object.keys(plot.lines));
  return {
    ...header,
    seconds: 0,
    ending: null,
    rows: {
      walls: [],
      maps: [],
      goals: [],
      poses: [],
      stacks: [],
      phases: [],
      races: [],
      routes: [],
      notes: [],
      sources: [],
      steps: [],
      track: [],
      cells: [],
    },
    samples: Object.fromEntries(lineNames.map((name) => [name, []])),
  };
}

/**
 * Appends an update to a run.
 * @param {Run} run
 * @param {RunUpdate} update
 */
export function extendRun(run, { seconds, rows, ending }) {
  /** @type {Record<string, unknown[]>} */
  const tables = { ...run.rows, ...run.samples };
  for (const [name, added] of Object.entries(rows)) {
    for (const row of added) tables[name].push(row);
  }
  run.seconds = seconds;
  run.ending = ending;
}

/**
 * Returns how many rows have happened by that time.
 * @param {[number, ...unknown[]][]} rows
 * @param {number} seconds
 */
export function countUntil(rows, seconds) {
  let low = 0;
  let high = rows.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rows[middle][0] <= seconds) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Returns the line and the words of the run's last message, if that is about a learner's program.
 * @param {Run} run
 */
export function programsRemark({ rows, ending }) {
  const prefix = `${rows.sources[0]?.[1]}, line `;
  if (!ending?.words.startsWith(prefix)) return null;
  const [, line, words] = ending.words.slice(prefix.length).match(/^(\d+): (.*)/s) ?? [];
  return line ? { line: Number(line), words } : null;
}

/**
 * Returns whether the run has ended in a fault by that time. A program's mistake does not count,
 * as it leaves the robot's place in no doubt.
 * @param {Run} run
 * @param {number} seconds
 */
export const hasFaulted = (run, seconds) =>
  run.ending?.headline === "Fault" && seconds >= run.seconds && !programsRemark(run);
