// The site in three dimensions, cut to a slice of heights. It turns, pans and zooms. The points
// are drawn by hand into a depth buffer, so that the page needs no WebGL.

const LOW_RGB = [226, 222, 208];
const HIGH_RGB = [112, 132, 150];

class SpaceView {
  /** `cloud` is the mapped surface. `stretches` and `entries` are as for the top view. */
  constructor(canvas, cloud, stretches, onPick) {
    Object.assign(this, {canvas, cloud, stretches, entries: [], selected: null});
    Object.assign(this, {bearing: 1.1, tilt: 0.75, centre: [0, 0, 0], scale: 1, fitted: true});
    this.packed = new Uint16Array(decoded(cloud.points).buffer);
    onDrag(canvas, (dx, dy, event) => {
      event.shiftKey || event.buttons > 1 ? this.pan(dx, dy) : this.turn(dx, dy);
    }, (x, y) => onPick(this.entryAt(x, y)));
    canvas.oncontextmenu = (event) => event.preventDefault();
    onWheel(canvas, (factor, x, y) => this.zoom(factor, x, y));
    this.redraw = coalesced(() => this.draw());
    new ResizeObserver(this.redraw).observe(canvas);
  }

  /** From the map's frame to two level axes and a height, about the cloud's corner. */
  local(point) { return this.axes.map((axis) => dot(axis, point) - dot(axis, this.cloud.min)); }

  /** `axes` are two level directions and up. The slice opens to every height. */
  setAxes(axes) {
    const {min, max} = this.cloud;
    const step = max.map((high, axis) => (high - min[axis]) / 65535);
    const scaled = axes.map((axis) => axis.map((v, k) => v * step[k]));
    const {packed} = this;
    this.points = new Float32Array(packed.length);
    for (let i = 0; i < packed.length; i += 3) {
      for (let k = 0; k < 3; k++) {
        const [a, b, c] = scaled[k];
        this.points[i + k] = a * packed[i] + b * packed[i + 1] + c * packed[i + 2];
      }
    }
    this.axes = axes;
    this.floor = dot(axes[2], min);
    this.heights = this.points.filter((_, i) => i % 3 === 2).sort();
    this.setSlice(-Infinity, Infinity);
    this.fitAll();
  }

  /** The heights, in the map's frame, below which these shares of the points lie. */
  heightsAt(...shares) {
    const last = this.heights.length - 1;
    return shares.map((share) => this.floor + this.heights[Math.round(share * last)]);
  }

  setSlice(low, high) {
    this.slice = [low - this.floor, high - this.floor];
    const [bottom, top] = this.heightsAt(0.02, 0.98).map((height) => height - this.floor);
    this.shaded = [Math.max(bottom, this.slice[0]), Math.min(top, this.slice[1])];
    this.redraw();
  }

  inSlice(heights) {
    return Math.max(...heights) >= this.slice[0] && Math.min(...heights) <= this.slice[1];
  }

  cornersOf(entry) { return prismCorners(entry).map((corner) => this.local(corner)); }

  shows(entry) {
    return entry.sensor === "lidar" && this.inSlice(this.cornersOf(entry).map((p) => p[2]));
  }

  /** The screen's right and up, and the way into it. */
  basis() { return viewBasis(this.bearing, this.tilt); }

  toScreen(local) {
    const [right, up] = this.basis();
    const from = local.map((v, axis) => v - this.centre[axis]);
    const {clientWidth: width, clientHeight: height} = this.canvas;
    return [width / 2 + dot(from, right) * this.scale, height / 2 - dot(from, up) * this.scale];
  }

  turn(dx, dy) {
    this.bearing -= dx / 200;
    this.tilt = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.tilt + dy / 200));
    this.redraw();
  }

  pan(dx, dy) {
    const [right, up] = this.basis();
    this.centre = this.centre.map((v, k) => v + (up[k] * dy - right[k] * dx) / this.scale);
    this.fitted = false;
    this.redraw();
  }

  zoom(factor, x, y) {
    const [dx, dy] = [x - this.canvas.clientWidth / 2, y - this.canvas.clientHeight / 2];
    this.pan(-dx, -dy);
    this.scale = Math.min(this.scale * factor, 200);
    this.pan(dx, dy);
  }

  /** The site stays fitted as it turns, until the view is moved. */
  fitAll() {
    this.fitted = true;
    this.redraw();
  }

  /** To all but the farthest few of the points. */
  fitNow() {
    const stride = 3 * Math.ceil(this.points.length / 9000);
    const sample = [];
    for (let i = 0; i < this.points.length; i += stride) sample.push(this.points.slice(i, i + 3));
    const basis = this.basis();
    const spans = basis.map((axis) => {
      const along = Float64Array.from(sample, (point) => dot(point, axis)).sort();
      const trim = Math.floor(along.length / 200);
      return [along[trim] - 1, along.at(-1 - trim) + 1];
    });
    const middle = spans.map(([low, high]) => (low + high) / 2);
    this.centre = [0, 1, 2].map((k) => dot(middle, basis.map((axis) => axis[k])));
    const room = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.scale = 0.92 * Math.min(...room.map((side, k) => side / (spans[k][1] - spans[k][0])));
  }

  /** Moves the view only if the entry would be out of sight. */
  reveal(entry) {
    if (entry.sensor !== "lidar" || this.fitted) return;
    const [x, y] = this.toScreen(this.local(entry.centre));
    const {clientWidth: width, clientHeight: height} = this.canvas;
    if (x < 30 || y < 30 || x > width - 30 || y > height - 30)
      this.centre = this.local(entry.centre);
  }

  entryAt(x, y) {
    return pickedAt([x, y], this.entries.filter((entry) => this.shows(entry)).map((entry) => {
      const corners = this.cornersOf(entry).map((corner) => this.toScreen(corner));
      return {entry, edges: prismEdges(corners), ring: corners.slice(corners.length / 2)};
    }));
  }

  draw() {
    if (this.canvas.clientWidth === 0 || !this.axes) return;
    if (this.fitted) this.fitNow();
    const {pen, width, height} = freshPen(this.canvas);
    pen.drawImage(this.shade(this.splat(width, height), width, height), 0, 0);
    for (const {status, path} of this.stretches) {
      this.drawPath(pen, path, status === "ok" ? PALETTE.route : PALETTE.gap, 3);
    }
    const shown = this.entries.filter((entry) => this.shows(entry));
    for (const entry of shown) this.drawEntry(pen, entry);
    drawIds(pen, shown, this.selected, (entry) => {
      return summitOf(this.cornersOf(entry).map((corner) => this.toScreen(corner)));
    });
    drawScale(pen, height, this.scale);
  }

  /** The depth and the height of the nearest point of the slice at each pixel. */
  splat(width, height) {
    const depths = new Float32Array(width * height).fill(Infinity);
    const heights = new Float32Array(width * height);
    const [[rx, ry], [ux, uy, uz], [ax, ay, az]] = this.basis();
    const {points, scale, slice: [low, high], centre: [cx, cy, cz]} = this;
    const side = Math.max(1, Math.min(9, Math.ceil(Math.max(0.2, this.cloud.spacing) * scale)));
    for (let i = 0; i < points.length; i += 3) {
      if (points[i + 2] < low || points[i + 2] > high) continue;
      const x = points[i] - cx, y = points[i + 1] - cy, z = points[i + 2] - cz;
      const left = Math.round((width - side) / 2 + (x * rx + y * ry) * scale);
      const top = Math.round((height - side) / 2 - (x * ux + y * uy + z * uz) * scale);
      if (left < 0 || top < 0 || left + side > width || top + side > height) continue;
      const depth = x * ax + y * ay + z * az;
      for (let row = top; row < top + side; row++) {
        for (let at = row * width + left, end = at + side; at < end; at++) {
          if (depth >= depths[at]) continue;
          depths[at] = depth;
          heights[at] = points[i + 2];
        }
      }
    }
    return {depths, heights, side};
  }

  /** Colour gives the height. A pixel behind its neighbours is darker, which outlines things. */
  shade({depths, heights, side}, width, height) {
    const image = new ImageData(width, height);
    const steps = [-side, side, -side * width, side * width];
    const edgeM = (12 * side) / this.scale;
    for (let at = 0; at < depths.length; at++) {
      if (depths[at] === Infinity) continue;
      let behind = 0;
      for (const step of steps) {
        if (depths[at + step] < depths[at]) behind += depths[at] - depths[at + step];
      }
      const light = 1 - 0.55 * Math.min(1, behind / edgeM);
      const rise = ramp(heights[at], this.shaded[0], this.shaded[1]);
      for (let k = 0; k < 3; k++) {
        image.data[4 * at + k] = light * (LOW_RGB[k] + (HIGH_RGB[k] - LOW_RGB[k]) * rise);
      }
      image.data[4 * at + 3] = 255;
    }
    const sheet = Object.assign(document.createElement("canvas"), {width, height});
    sheet.getContext("2d").putImageData(image, 0, 0);
    return sheet;
  }

  /** Only the parts that lie in the slice. */
  drawPath(pen, path, style, lineWidth) {
    const runs = [[]];
    for (const point of path.map((p) => this.local(p))) {
      if (this.inSlice([point[2]]))
        runs.at(-1).push(this.toScreen(point));
      else if (runs.at(-1).length > 0)
        runs.push([]);
    }
    for (const run of runs.filter(({length}) => length > 0)) strokePath(pen, run, style, lineWidth);
  }

  drawEntry(pen, entry) {
    const style = PALETTE[entry.tone];
    const selected = entry === this.selected;
    if (entry.path?.length > 0) return this.drawPath(pen, entry.path, style, selected ? 5 : 2.5);
    const corners = this.cornersOf(entry).map((corner) => this.toScreen(corner));
    if (selected) strokePrism(pen, corners, PALETTE.ink, 4);
    strokePrism(pen, corners, style, 1.5);
    // The close-up's own points, as many as the box has room for.
    const visit = entry.kind === "disappeared" ? "before" : "after";
    const most = (Math.hypot(...entry.size) * this.scale) ** 2 / 4;
    entry.own ??= closeUpPoints(entry, visit).filter(({own}) => own);
    pen.fillStyle = style;
    for (const {at} of entry.own.slice(0, most)) {
      const point = this.local(at.map((v, axis) => v + entry.centre[axis]));
      if (this.inSlice([point[2]])) pen.fillRect(...this.toScreen(point).map((v) => v - 1), 2, 2);
    }
  }
}

/** Two sliders over a profile of the site's heights, in which floors stand out as peaks. */
class SliceControl {
  constructor(view, {low, high, profile, text}) {
    Object.assign(this, {view, low, high, profile, text});
    low.oninput = () => this.set(+low.value, Math.max(+low.value, +high.value));
    high.oninput = () => this.set(Math.min(+low.value, +high.value), +high.value);
    new ResizeObserver(() => this.range && this.draw()).observe(profile);
  }

  reset() {
    const [bottom, top] = this.view.heightsAt(0.001, 0.999);
    this.range = [Math.floor(bottom - 0.5), Math.ceil(top + 0.5)];
    for (const input of [this.low, this.high]) {
      Object.assign(input, {min: this.range[0], max: this.range[1], step: 0.1});
    }
    this.set(...this.range);
  }

  /** A slider at its end cuts nothing off. */
  set(low, high) {
    [this.low.value, this.high.value] = [low, high];
    this.view.setSlice(
        low > this.range[0] ? low : -Infinity, high < this.range[1] ? high : Infinity);
    this.text.textContent = `${low.toFixed(1)} to ${high.toFixed(1)} m`;
    this.draw();
  }

  /** Slides the slice, at its present thickness, to an entry that it hides. */
  reveal(entry) {
    if (entry.sensor !== "lidar" || this.view.shows(entry)) return;
    const [middle, half] =
        [dot(entry.centre, this.view.axes[2]), (this.high.value - this.low.value) / 2];
    this.set(middle - half, middle + half);
  }

  draw() {
    const {pen, width, height} = freshPen(this.profile);
    const [bottom, top] = this.range;
    const counts = new Array(80).fill(0);
    for (const local of this.view.heights) {
      const bin = Math.floor(((local + this.view.floor - bottom) / (top - bottom)) * counts.length);
      if (bin in counts) counts[bin]++;
    }
    const [most, step] = [Math.max(...counts), width / counts.length];
    counts.forEach((count, bin) => {
      const middle = bottom + ((bin + 0.5) / counts.length) * (top - bottom);
      const inside = middle >= +this.low.value && middle <= +this.high.value;
      pen.fillStyle = inside ? PALETTE.quiet : PALETTE.line;
      pen.fillRect(bin * step, height, step + 0.5, -height * Math.sqrt(count / most));
    });
  }
}
