// Fills the page from its data. Names only ever enter it as text.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const KINDS = ["appeared", "disappeared", "altered"];
const SENSORS = {
  lidar: "scan",
  camera: "photo"
};
const framesOf = Object.fromEntries(
    Object.keys(SENSORS).map((sensor) => [sensor, data.frames.filter((f) => f.sensor === sensor)]),
);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.min(99, Math.round(100 * share))} %`;  // Nothing is certain.
const quoted = (word) => (/^[\w./+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Runs of frames with one status. */
function stretchesOf(frames) {
  const stretches = [];
  for (const frame of frames) {
    if (stretches.at(-1)?.status !== frame.status) {
      stretches.push({status: frame.status, sensor: frame.sensor, frames: [], path: []});
    }
    stretches.at(-1).frames.push(frame);
    if (frame.position) stretches.at(-1).path.push(frame.position);
  }
  return stretches;
}

function describe(change) {
  const lidar = change.sensor === "lidar";
  change.size = change.max.map((high, axis) => high - change.min[axis]);
  change.seenFrom = framesOf[change.sensor][change.index].position;
  change.spot =
      lidar ? change.min.map((low, axis) => low + change.size[axis] / 2) : change.seenFrom;
  change.spot = change.spot?.slice(0, 2);
  change.extent =
      change.size.map((v) => v.toFixed(lidar ? 1 : 0)).join(" × ") + (lidar ? " m" : " px");
  change.where =
      lidar ? `at ${change.spot.map((v) => v.toFixed(1)).join(", ")}` : `in ${change.frame}`;
}

function showHeader(onToggle) {
  const compared = data.frames.filter(({status}) => status === "ok").length;
  let headline = counted(data.changes.length, "change");
  if (compared === 0)
    headline = "Nothing was compared";
  else if (data.changes.length === 0) {
    headline = compared < data.frames.length ? "No changes where compared" : "No changes seen";
  }
  byId("headline").textContent = headline;
  document.title = `${headline} · changedet`;
  for (const kind of KINDS) {
    const count = data.changes.filter((change) => change.kind === kind).length;
    if (count === 0) continue;
    const button = element("button", {className: kind, ariaPressed: "true"}, `${count} ${kind}`);
    button.onclick = () => (button.ariaPressed = String(onToggle(kind)));
    byId("kinds").append(button);
  }
  const frames = Object.entries(SENSORS)
                     .filter(([sensor]) => framesOf[sensor].length > 0)
                     .map(([sensor, noun]) => counted(framesOf[sensor].length, noun));
  const mapName = data.map.path.split("/").at(-1) || "a temporary map";
  byId("summary").textContent = `${frames.join(" and ") || "No frames"} against ${mapName}`;
}

function showGaps(gaps, onPick) {
  const missed = gaps.reduce((sum, gap) => sum + gap.frames.length, 0);
  byId("warning").hidden = missed === 0;
  byId("warning-text").textContent =
      `Not checked: ${missed.toLocaleString("en")} of ${counted(data.frames.length, "frame")} ` +
      "could not be compared with the map. Anything may have changed there.";
  for (const gap of gaps) {
    const {status, sensor, frames} = gap;
    const names = frames[0].name + (frames.length > 1 ? ` to ${frames.at(-1).name}` : "");
    const cause = status === "lost" ? "Lost" : "Off the map";
    const text = `${cause} for ${counted(frames.length, SENSORS[sensor])}: ${names}`;
    byId("stretches").append(element("button", {onclick: () => onPick(gap)}, text));
  }
}

function listRow(change) {
  const what = element("span", {}, element("b", {}, change.kind));
  what.append(element("small", {}, `${change.extent} ${change.where}`));
  const properties = {
    className: `row ${change.kind}`,
    role: "option",
    onclick: () => select(change)
  };
  const cells =
      [element("span", {}, change.id), what, element("span", {}, percent(change.confidence))];
  return element("div", properties, ...cells);
}

function showDetail(change) {
  const {id, kind, sensor, extent, where, confidence, frame} = change;
  Object.assign(byId("detail"), {hidden: false, className: `${kind} ${sensor}`});
  byId("title").textContent = `Change ${id}: ${kind}`;
  const best = sensor === "lidar" ? ` · best seen in ${frame}` : "";
  byId("facts").textContent = `${extent} ${where} · confidence ${percent(confidence)}${best}`;
  byId("command").parentElement.hidden = !data.map.path;
  byId("command").textContent =
      `changedet accept ${quoted(data.map.path)} ${quoted(data.folder)} ${id}`;
  const photo = sensor === "camera" && closeUp.photos.get(change.index);
  if (photo?.width > 2.5 * photo?.height) byId("detail").classList.add("wide");
  closeUp.show(change);
}

function select(change) {
  if (!change) return;
  if (site.selected) site.selected.row.ariaSelected = "false";
  change.row.ariaSelected = "true";
  change.row.scrollIntoView({block: "nearest"});
  showDetail(change);
  site.selected = change;
  site.reveal(change);
  site.redraw();
}

const hiddenKinds = new Set();

/** Returns whether the kind is now shown. */
function toggleKind(kind) {
  if (!hiddenKinds.delete(kind)) hiddenKinds.add(kind);
  for (const change of data.changes) change.row.hidden = hiddenKinds.has(change.kind);
  site.changes = data.changes.filter(({row}) => !row.hidden);
  if (site.selected.row.hidden) select(site.changes[0]);
  site.redraw();
  return !hiddenKinds.has(kind);
}

const stretches = Object.values(framesOf).flatMap(stretchesOf);
const site = new SiteView(byId("map"), data.tiles, stretches, select);
const closeUp = new CloseUp(byId("before"), byId("after"), data.photos);

for (const change of data.changes) {
  describe(change);
  change.row = byId("list").appendChild(listRow(change));
}
showHeader(toggleKind);
showGaps(stretches.filter(({status}) => status !== "ok"), (gap) => site.fit(gap.path));
byId("site").classList.toggle("lidar", framesOf.lidar.length > 0);
byId("fit").onclick = () => site.fitAll();
byId("copy").onclick = () => {
  getSelection().selectAllChildren(byId("command"));
  navigator.clipboard?.writeText(byId("command").textContent);
};
document.onkeydown = (event) => {
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (!step) return;
  event.preventDefault();
  select(site.changes[site.changes.indexOf(site.selected) + step]);
};
site.changes = data.changes;
select(data.changes[0]);
site.fitAll();
