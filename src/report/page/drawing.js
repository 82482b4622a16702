// What the site view and the close-ups share.

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const PALETTE = Object.fromEntries(
    ["appeared", "disappeared", "altered", "route", "gap", "ink", "quiet"].map(
        (n) => [n, colour(n)]),
);

/** Clears a canvas, and gives a pen that draws in CSS pixels at the screen's sharpness. */
function freshPen(canvas) {
  const {clientWidth: width, clientHeight: height} = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "600 12px system-ui, sans-serif";
  pen.lineJoin = pen.lineCap = "round";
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

/** With a white halo, to be read on any background. */
function drawText(pen, text, x, y, style, align = "left") {
  pen.textAlign = align;
  pen.strokeStyle = "#fff";
  pen.lineWidth = 3;
  pen.strokeText(text, x, y);
  pen.fillStyle = style;
  pen.fillText(text, x, y);
}

function loadImage(type, base64, onLoad) {
  const image = new Image();
  image.onload = onLoad;
  image.src = `data:image/${type};base64,${base64}`;
  return image;
}

/** Calls `move(dx, dy)` while the pointer drags, and `click(x, y)` if it did not move. */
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
    move(dx, dy);
  };
  element.onpointerup = element.onpointercancel = () => (last = null);
  element.onclick = (event) => travelled < 4 && click(event.offsetX, event.offsetY);
}
