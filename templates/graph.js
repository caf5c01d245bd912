// A stack's dependency graph, with each resource above those that it uses.

/**
 * One resource, or a crowd of one kind and verdict.
 * @typedef {{members: Resource[], uses: Set<Box>, level: number, x: number, y: number}} Box
 */

const BOX = { width: 158, height: 38, across: 170, down: 66, margin: 16, letters: 21 };
// More boxes of one kind than this say nothing new, and thousands could not be read at all.
const CROWD = 4;
// A level with more boxes than fit the page goes on in the next row.
const BOXES_PER_ROW = 6;

/** @param {Resource[]} resources */
function boxesOf(resources) {
  const alike = Map.groupBy(resources, (r) => `${r.kind} ${r.verdict} ${r.stack_id}`);
  const crowds = [...alike.values()].flatMap((all) => (all.length > CROWD ? [all] : all.map((r) => [r])));
  /** @type {Box[]} */
  const boxes = crowds.map((members) => ({ members, uses: new Set(), level: 0, x: 0, y: 0 }));
  const boxOf = new Map(boxes.flatMap((box) => box.members.map((r) => [r.id, box])));
  for (const box of boxes) {
    for (const id of box.members.flatMap((r) => r.uses)) {
      const used = boxOf.get(id);
      if (used && used !== box) box.uses.add(used);
    }
  }
  return boxes;
}

/**
 * Puts each box a level above all that it uses. Drops the edges that close a cycle or that a
 * longer path implies.
 * @param {Box[]} boxes
 */
function layer(boxes) {
  /** @type {Map<Box, Set<Box> | null>} */
  const below = new Map();
  /** @param {Box} box */
  function visit(box) {
    if (below.has(box)) return;
    below.set(box, null);
    /** @type {Set<Box>} */
    const implied = new Set();
    for (const used of box.uses) {
      visit(used);
      const further = below.get(used);
      if (further) further.forEach((each) => implied.add(each));
      else box.uses.delete(used);
    }
    for (const used of box.uses) {
      box.level = Math.max(box.level, used.level + 1);
      if (implied.has(used)) box.uses.delete(used);
    }
    below.set(box, new Set([...implied, ...box.uses]));
  }
  boxes.forEach(visit);
  // What uses nothing, such as a role, moves up to just under its users.
  for (const box of [...boxes].sort((a, b) => b.level - a.level)) {
    const users = boxes.filter((user) => user.uses.has(box));
    if (users.length) box.level = Math.min(...users.map((user) => user.level)) - 1;
  }
}

/**
 * Gives each box its place, near its users, and returns the size of the whole.
 * @param {Box[]} boxes
 */
function place(boxes) {
  const levels = [...Map.groupBy(boxes, (box) => box.level)].sort(([a], [b]) => b - a);
  const columns = Math.min(BOXES_PER_ROW, Math.max(...levels.map(([, level]) => level.length)));
  /** @param {Box} box */
  function pull(box) {
    const users = boxes.filter((user) => user.uses.has(box));
    return users.reduce((sum, user) => sum + user.x / users.length, 0);
  }
  let y = BOX.margin;
  for (const [, level] of levels) {
    level.sort((a, b) => pull(a) - pull(b));
    for (; level.length; y += BOX.down) {
      const row = level.splice(0, columns);
      row.forEach((box, column) => {
        box.x = BOX.margin + (column + (columns - row.length) / 2) * BOX.across;
        box.y = y;
      });
    }
  }
  return {
    width: 2 * BOX.margin + (columns - 1) * BOX.across + BOX.width,
    height: y - BOX.down + BOX.height + BOX.margin,
  };
}

/**
 * @param {Box} from
 * @param {Box} to
 */
function drawEdge(from, to) {
  const [x1, y1, x2, y2] = [from.x + BOX.width / 2, from.y + BOX.height, to.x + BOX.width / 2, to.y];
  const blockers = new Set(to.members.flatMap((r) => r.blocked_by));
  return svg("path", {
    d: `M${x1} ${y1}C${x1} ${y1 + 20} ${x2} ${y2 - 20} ${x2} ${y2}`,
    class: from.members.some((r) => blockers.has(r.id)) ? "blocking" : "",
  });
}

/**
 * @param {Box} box
 * @param {Stack} stack
 */
function drawBox(box, stack) {
  const [first] = box.members;
  const name = inert(box.members.length > 1 ? `${box.members.length} of them` : first.name ?? shortId(first.id));
  const letters = [...name];
  const label = letters.length > BOX.letters ? `${letters.slice(0, BOX.letters - 1).join("")}…` : name;
  const classes = `${first.verdict} ${first.stack_id === stack.id ? "" : "outside"}`;
  return svg(
    "g",
    { class: classes, transform: `translate(${box.x} ${box.y})`, tabindex: 0, role: "button" },
    svg("title", {}, `${first.verdict} ${first.kind}: ${name}`),
    svg("rect", { width: BOX.width, height: BOX.height, rx: 6 }),
    svg("text", { x: 9, y: 15, class: "kind" }, first.kind),
    svg("text", { x: 9, y: 30 }, label),
  );
}

/**
 * @param {Stack} stack
 * @param {Resource[]} resources Its own, and those that block them.
 * @param {(members: Resource[]) => void} onChoice
 */
function drawGraph(stack, resources, onChoice) {
  const boxes = boxesOf(resources);
  layer(boxes);
  const picture = svg("svg", { ...place(boxes), "aria-label": "Dependency graph" });
  for (const box of boxes) box.uses.forEach((used) => picture.append(drawEdge(box, used)));
  for (const box of boxes) {
    const drawn = picture.appendChild(drawBox(box, stack));
    const choose = () => {
      picture.querySelector(".chosen")?.classList.remove("chosen");
      drawn.classList.add("chosen");
      onChoice(box.members);
    };
    drawn.addEventListener("click", choose);
    drawn.addEventListener("keydown", (event) => event.key === "Enter" && choose());
  }
  return html("div", "graph", picture);
}
