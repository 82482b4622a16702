// The site from above, with x to the right and y up. It pans and zooms.

class SiteView {
  /** `stretches` are runs of frames of one status, with a `path`. Entries have a `spot`. */
  constructor(canvas, tiles, stretches, onPick) {
    Object.assign(this, {canvas, stretches, entries: [], selected: null});
    Object.assign(this, {centre: [0, 0], scale: 1});
    this.tiles = tiles.map((t) => ({...t, image: loadImage("png", t.png, () => this.redraw())}));
    onDrag(canvas, (dx, dy) => this.pan(dx, dy), (x, y) => onPick(this.entryAt(x, y)));
    onWheel(canvas, (factor, x, y) => this.zoom(factor, x, y));
    this.redraw = coalesced(() => this.draw());
    new ResizeObserver(() => {
      if (this.fitted) this.fit(this.fitted);
      this.draw();
    }).observe(canvas);
  }

  toScreen([x, y]) {
    const [width, height] = this.size;
    return [
      width / 2 + (x - this.centre[0]) * this.scale,
      height / 2 - (y - this.centre[1]) * this.scale,
    ];
  }

  measure() { return (this.size = [this.canvas.clientWidth, this.canvas.clientHeight]); }

  pan(dx, dy) {
    this.fitted = null;
    this.centre = [this.centre[0] - dx / this.scale, this.centre[1] + dy / this.scale];
    this.redraw();
  }

  zoom(factor, x, y) {
    const [width, height] = this.measure();
    this.pan(width / 2 - x, height / 2 - y);
    this.scale = Math.min(this.scale * factor, 200);
    this.pan(x - width / 2, y - height / 2);
  }

  /** The points stay fitted as the canvas changes size, until the view is moved. */
  fit(points) {
    this.fitted = points;
    if (points.length === 0 || this.canvas.clientWidth === 0) return this.redraw();
    const marginM = 4;
    const extents = [0, 1].map(
        (axis) =>
            [points.reduce((low, p) => Math.min(low, p[axis]), Infinity) - marginM,
             points.reduce((high, p) => Math.max(high, p[axis]), -Infinity) + marginM,
    ]);
    const size = this.measure();
    this.centre = extents.map(([low, high]) => (low + high) / 2);
    this.scale = 0.9 * Math.min(...extents.map(([low, high], axis) => size[axis] / (high - low)));
    this.redraw();
  }

  fitAll() {
    const spots = this.entries.flatMap((c) => (c.sensor === "lidar" ? [c.min, c.max] : []));
    const route = this.stretches.flatMap((stretch) => stretch.path);
    const tiles = this.tiles.flatMap(({x, y, side}) => [[x, y], [x + side, y + side]]);
    this.fit([...(route.length > 0 ? route : tiles), ...spots]);  // A merged cloud has no route.
  }

  /** Moves the view only if the entry would be out of sight, or lost in the crowd. */
  reveal({spot, sensor}) {
    if (!spot) return;
    const size = this.measure();
    const inSight = this.toScreen(spot).every((v, axis) => v > 30 && v < size[axis] - 30);
    const leastScale = sensor === "lidar" ? 6 : 0;
    if (inSight && this.scale >= leastScale) return;
    this.fitted = null;
    this.centre = spot;
    this.scale = Math.max(this.scale, 2 * leastScale);
  }

  entryAt(x, y) {
    return pickedAt([x, y], this.entries.filter(({spot}) => spot).map((entry) => {
      const ring = this.outlineOf(entry);
      return {entry, edges: ringEdges(ring), ring};
    }));
  }

  draw() {
    const [width, height] = this.measure();
    const {pen} = freshPen(this.canvas);
    const start = this.stretches.find(({path}) => path.length > 0)?.path[0];
    if (width === 0) return;
    if (!start && this.tiles.length === 0) {
      const text = "No frame has a position, so there is no top view.";
      return drawText(pen, text, width / 2, height / 2, PALETTE.quiet, "center");
    }
    this.drawTiles(pen);
    if (start) this.drawRoute(pen, start);
    const shown = this.entries.filter((entry) => entry.spot && this.isInSight(entry)).reverse();
    for (const entry of shown) this.drawEntry(pen, entry);
    this.drawGaps(pen);
    if (this.selected?.spot) this.drawEntry(pen, this.selected, true);
    drawIds(pen, shown.reverse(), this.selected, (entry) => {
      return this.hasPath(entry) ? this.toScreen(entry.path[0]) : summitOf(this.outlineOf(entry));
    });
    drawScale(pen, height, this.scale);
  }

  drawTiles(pen) {
    for (const {x, y, side, image} of this.tiles) {
      const [left, top] = this.toScreen([x, y + side]).map(Math.round);
      const [right, bottom] = this.toScreen([x + side, y]).map(Math.round);
      pen.imageSmoothingEnabled = right - left < 2 * image.width;
      if (image.complete) pen.drawImage(image, left, top, right - left, bottom - top);
    }
  }

  pathsOnScreen(compared) {
    return this.stretches
        .filter(({status, path}) => path.length > 0 && (status === "ok") === compared)
        .map(({path}) => path.map((point) => this.toScreen(point)));
  }

  drawRoute(pen, start) {
    for (const path of this.pathsOnScreen(true)) strokePath(pen, path, PALETTE.route, 3);
    const [x, y] = this.toScreen(start);
    strokePath(pen, [[x, y]], PALETTE.route, 11);
    drawText(pen, "start", x - 15, y + 4, PALETTE.route, "right");
  }

  drawGaps(pen) {
    for (const path of this.pathsOnScreen(false)) {
      strokePath(pen, path, PALETTE.ink, 11);
      strokePath(pen, path, PALETTE.gap, 8);
    }
  }

  /** Half the sides of an entry's box, on the screen. */
  halfSides({sensor, size}) {
    return [0, 1].map((axis) => (sensor === "lidar" ? (size[axis] * this.scale) / 2 : 0));
  }

  isInSight(entry) {
    const half = this.halfSides(entry);
    return this.toScreen(entry.spot)
        .every(
            (v, axis) => Math.abs(v - this.size[axis] / 2) < this.size[axis] / 2 + half[axis] + 20);
  }

  /**
   * A ring on the screen. A lidar entry is its footprint, or a square if that is too small to see.
   * A photo's is a dot where it was taken.
   */
  outlineOf(entry) {
    if (Math.max(...this.halfSides(entry)) > 4) return entry.footprint.map((p) => this.toScreen(p));
    const [x, y] = this.toScreen(entry.spot);
    const sides = entry.sensor === "lidar" ? 4 : 16;
    return Array.from({length: sides}, (_, i) => {
      const angle = ((2 * i + 1) * Math.PI) / sides;
      return [x + 6 * Math.cos(angle), y + 6 * Math.sin(angle)];
    });
  }

  hasPath({sensor, path}) { return sensor === "lidar" && path?.length > 0; }

  /** With a dot where it was last seen. */
  drawPasser(pen, {path}, selected) {
    const points = path.map((point) => this.toScreen(point));
    if (selected) strokePath(pen, points, PALETTE.ink, 6);
    strokePath(pen, points, PALETTE.passer, 2.5);
    strokePath(pen, points.slice(-1), PALETTE.passer, 9);
  }

  /** Only what stands is filled. */
  drawEntry(pen, entry, selected = false) {
    if (this.hasPath(entry)) return this.drawPasser(pen, entry, selected);
    const ring = this.outlineOf(entry);
    const path = [...ring, ring[0]];
    if (selected) {
      strokePath(pen, path, PALETTE.ink, 9);
      strokePath(pen, path, "#fff", 4);
    }
    strokePath(pen, path, PALETTE[entry.tone], 2);
    pen.fillStyle = `${PALETTE[entry.tone].trim()}99`;
    if (entry.stands) pen.fill();
  }
}
