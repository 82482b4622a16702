// What the views share.

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const PALETTE = Object.fromEntries(
    'appeared disappeared altered routine passer not_seen resolved route gap ink quiet line'
        .split(' ')
        .map((name) => [name, colour(name)]),
);

const UPS = {
  '+z': [0, 0, 1],
  '-z': [0, 0, -1],
  '+y': [0, 1, 0],
  '-y': [0, -1, 0],
  '+x': [1, 0, 0],
  '-x': [-1, 0, 0]
};

/** 0 up to `from`, rising to 1 at `to`; 1 throughout if there is no room to rise. */
const ramp = (v, from, to) => (to > from ? Math.max(0, Math.min(1, (v - from) / (to - from))) : 1);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const unit = (v) => v.map((part) => part / Math.hypot(...v));
const decoded = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

/** Two level directions, and `up`. */
function axesAbout(up) {
  const north = unit(cross(up, Math.abs(up[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0]));
  return [cross(north, unit(up)), north, unit(up)];
}

/** The screen's right and up, and the way into it, when looking along `bearing` and `tilt` down. */
function viewBasis(bearing, tilt) {
  const [sin, cos, down, level] =
      [Math.sin(bearing), Math.cos(bearing), Math.sin(tilt), Math.cos(tilt)];
  return [[sin, -cos, 0], [cos * down, sin * down, level], [cos * level, sin * level, -down]];
}

/** A lidar entry's footprint at the bottom of its box, and then at the top. */
const prismCorners = ({footprint, min, max}) => [min[2], max[2]].flatMap(
    (z) => footprint.map(([x, y]) => [x, y, z]));

/** The edges between `prismCorners`, as pairs of them. */
function prismEdges(corners) {
  const count = corners.length / 2;
  return corners.slice(0, count).flatMap((corner, i) => {
    const [above, next] = [corners[i + count], (i + 1) % count];
    return [[corner, corners[next]], [above, corners[next + count]], [corner, above]];
  });
}

const ringEdges = (ring) => ring.map((corner, i) => [corner, ring[(i + 1) % ring.length]]);

function distanceToEdges([x, y], edges) {
  return Math.min(...edges.map(([[ax, ay], [bx, by]]) => {
    const [dx, dy] = [bx - ax, by - ay];
    const along = ramp((x - ax) * dx + (y - ay) * dy, 0, dx * dx + dy * dy);
    return Math.hypot(x - ax - along * dx, y - ay - along * dy);
  }));
}

function encloses(ring, [x, y]) {
  const crosses = ([[ax, ay], [bx, by]]) =>
      ay > y !== by > y && x - ax < ((bx - ax) * (y - ay)) / (by - ay);
  return ringEdges(ring).filter(crosses).length % 2 === 1;
}

/** The entry whose `edges` are nearest to a click, if they are close or its `ring` encloses it. */
function pickedAt(point, shapes) {
  const hits = shapes.map((shape) => ({...shape, distance: distanceToEdges(point, shape.edges)}))
                   .filter(({distance, ring}) => distance < 14 || encloses(ring, point));
  return hits.sort((a, b) => a.distance - b.distance)[0]?.entry;
}

/** One visit's points around a lidar change, in metres from the centre of its box. */
function closeUpPoints(change, visit) {
  const bytes = new Int8Array(decoded(change[visit] ?? '').buffer);
  return Array.from({length: bytes.length / 4}, (_, i) => {
    const at = [0, 1, 2].map((axis) => (bytes[4 * i + axis] * change.reach) / 127);
    return {at, own: bytes[4 * i + 3]};
  });
}

/** Many calls of the result in one turn run `action` once. */
function coalesced(action) {
  let pending = null;
  return () => (pending ??= setTimeout(() => {
                  pending = null;
                  action();
                }));
}

/** Clears a canvas, and gives a pen that draws in CSS pixels at the screen's sharpness. */
function freshPen(canvas) {
  const {clientWidth: width, clientHeight: height} = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '600 12px system-ui, sans-serif';
  pen.lineJoin = pen.lineCap = 'round';
  return {pen, width, height};
}

function strokePath(pen, points, style, lineWidth) {
  pen.beginPath();
  for (const [x, y] of [points[0], ...points]) pen.lineTo(x, y);
  pen.lineTo(points.at(-1)[0] + 0.01, points.at(-1)[1]);  // A path of one point still shows.
  pen.strokeStyle = style;
  pen.lineWidth = lineWidth;
  pen.stroke();
}

function strokePrism(pen, corners, style, lineWidth) {
  for (const edge of prismEdges(corners)) strokePath(pen, edge, style, lineWidth);
}

/** With a white halo, to be read on any background. */
function drawText(pen, text, x, y, style, align = 'left') {
  pen.textAlign = align;
  pen.strokeStyle = '#fff';
  pen.lineWidth = 3;
  pen.strokeText(text, x, y);
  pen.fillStyle = style;
  pen.fillText(text, x, y);
}

/** The middle of the highest points on the screen. */
function summitOf(points) {
  const top = Math.min(...points.map(([, y]) => y));
  const highest = points.filter(([, y]) => y < top + 4).map(([x]) => x);
  return [(Math.min(...highest) + Math.max(...highest)) / 2, top];
}

/** The selected entry first; an id that would overlap another is left out. */
function drawIds(pen, entries, selected, topOf) {
  const taken = [];
  for (const entry of entries.includes(selected) ? [selected, ...entries] : entries) {
    const [x, y] = topOf(entry);
    if (taken.some(([u, v]) => Math.abs(u - x) < 30 && Math.abs(v - y) < 14)) continue;
    drawText(pen, entry.id, x, y - 9, PALETTE[entry.tone], 'center');
    if (taken.push([x, y]) === 60) return;
  }
}

function drawScale(pen, height, scale) {
  const decade = 10 ** Math.floor(Math.log10(140 / scale));
  const metres = [5, 2, 1].map((k) => k * decade).find((m) => m * scale <= 140) ?? decade;
  strokePath(pen, [[16, height - 16], [16 + metres * scale, height - 16]], PALETTE.ink, 2);
  drawText(pen, `${metres} m`, 16, height - 23, PALETTE.ink);
}

function loadImage(type, base64, onLoad) {
  const image = new Image();
  image.onload = onLoad;
  image.src = `data:image/${type};base64,${base64}`;
  return image;
}

/** Calls `move(dx, dy, event)` while the pointer drags, and `click(x, y)` if it did not move. */
function onDrag(element, move, click = () => {}) {
  let last = null;
  let travelled = 0;
  element.onpointerdown = (event) => {
    [last, travelled] = [event, 0];
    element.setPointerCapture(event.pointerId);
  };
  element.onpointermove = (event) => {
    if (!last) return;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    [last, travelled] = [event, travelled + Math.hypot(dx, dy)];
    move(dx, dy, event);
  };
  element.onpointerup = element.onpointercancel = () => (last = null);
  element.onclick = (event) => travelled < 4 && click(event.offsetX, event.offsetY);
}

function onWheel(element, zoom) {
  element.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
  };
}
