// A change before and after: points that turn when dragged, or two photos. And its own photo.

class CloseUp {
  constructor(before, after, photos) {
    this.canvases = {before, after};
    this.axes = axesAbout(UPS['+z']);
    this.photos = new Map(photos.map((photo) => [photo.index, photo]));
    for (const canvas of [before, after]) {
      onDrag(canvas, (dx) => {
        this.bearing -= dx / 100;
        this.draw();
      });
    }
    new ResizeObserver(() => this.change && this.draw()).observe(after);
  }

  /** Two level directions and up. */
  setAxes(axes) {
    this.axes = axes;
    if (this.change) this.show(this.change);
  }

  level(vector) { return this.axes.map((axis) => dot(axis, vector)); }

  /** The sides of the change's box along `axes`. */
  levelSize() { return this.axes.map((axis) => dot(axis.map(Math.abs), this.change.size)); }

  /** Points are first seen from about where the robot saw them. */
  show(change) {
    const photo = change.sensor === 'camera' && this.photos.get(change.index);
    Object.assign(this, {change, photo, content: {}});
    for (const visit of ['before', 'after']) {
      if (photo?.[visit]) this.content[visit] = loadImage('jpeg', photo[visit], () => this.draw());
      if (change.reach) this.content[visit] = closeUpPoints(change, visit);
    }
    const from = (change.reach && change.seenFrom) || change.centre;
    const [east, north] = this.level(change.centre.map((v, axis) => v - from[axis]));
    this.bearing = Math.atan2(north, east) + 0.3;
    this.draw();
  }

  draw() {
    for (const [visit, canvas] of Object.entries(this.canvases)) {
      const sheet = freshPen(canvas);
      const content = this.content[visit];
      if (content instanceof Image)
        this.drawPhoto(sheet, content);
      else if (content)
        this.drawPoints(sheet, content, visit === 'before' ? 0.12 : 0.06);
      else {
        const text = this.photo ? 'This map keeps no pictures.' : 'No picture in this report.';
        drawText(sheet.pen, text, sheet.width / 2, sheet.height / 2, PALETTE.quiet, 'center');
      }
    }
  }

  drawPhoto({pen, width, height}, image) {
    if (!image.complete) return;
    const {min, max, kind} = this.change;
    const scale = Math.min(width / this.photo.width, height / this.photo.height);
    const [shownWidth, shownHeight] = [this.photo.width * scale, this.photo.height * scale];
    pen.translate((width - shownWidth) / 2, (height - shownHeight) / 2);
    pen.drawImage(image, 0, 0, shownWidth, shownHeight);
    const [left, top] = min.map((v) => v * scale - 4);
    const [right, bottom] = max.map((v) => v * scale + 4);
    const box = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]];
    strokePath(pen, box, '#fff', 4);
    strokePath(pen, box, PALETTE[kind], 2);
  }

  /** From metres about the box's centre to [x, y, depth], looking a little down. */
  projector({width, height}) {
    const tilt = 0.3;
    const [x, y, z] = this.levelSize();
    const across = Math.hypot(x, y);
    const scale = Math.min(width / (across + 2.5), height / (z + across * Math.sin(tilt) + 1.2));
    const basis = viewBasis(this.bearing, tilt);
    const project = (point) => {
      const level = this.level(point);
      const [right, up, depth] = basis.map((axis) => dot(axis, level));
      return [width / 2 + right * scale, height / 2 - up * scale, depth];
    };
    return {project, scale};
  }

  drawPoints(sheet, points, dotM) {
    const {pen} = sheet;
    const {project, scale} = this.projector(sheet);
    const {kind, centre} = this.change;
    const half = this.levelSize()[2] / 2;
    const dots =
        points.map(({at, own}) => ({at: project(at), own, rise: this.level(at)[2] + half}));
    dots.sort((a, b) => a.own - b.own || b.at[2] - a.at[2]);
    const radius = Math.max(1, (dotM * scale) / 2);
    for (const {at, own, rise} of dots) {
      // Both grow stronger with height, which sets a thing off from the ground in its box.
      pen.fillStyle = own ? PALETTE[kind] : PALETTE.quiet;
      pen.globalAlpha = own ? 0.2 + 0.7 * ramp(rise, 0.15, half) : 0.3 + 0.4 * ramp(rise, 0.2, 1);
      pen.beginPath();
      pen.arc(at[0], at[1], own ? radius : 0.7 * radius, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.globalAlpha = 0.55;
    const corners = prismCorners(this.change).map((at) => at.map((v, axis) => v - centre[axis]));
    strokePrism(pen, corners.map(project), PALETTE[kind], 1);
  }
}

/** A lidar change's photo, which has its outline drawn in. */
class ChangePhoto {
  constructor(canvas, photos) {
    Object.assign(this, {canvas, photos: new Map(photos)});
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  /** Returns whether that change has one. */
  show(id) {
    this.image = this.photos.has(id) && loadImage('jpeg', this.photos.get(id), () => this.draw());
    this.draw();
    return this.photos.has(id);
  }

  draw() {
    const {pen, width, height} = freshPen(this.canvas);
    if (!this.image?.naturalWidth) return;
    const scale = Math.min(width / this.image.width, height / this.image.height);
    const [shownWidth, shownHeight] = [this.image.width * scale, this.image.height * scale];
    pen.drawImage(
        this.image, (width - shownWidth) / 2, (height - shownHeight) / 2, shownWidth, shownHeight);
  }
}
