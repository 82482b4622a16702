// A change before and after: points that turn when dragged, or two photos.

/** 0 up to `from`, rising to 1 at `to`; 1 throughout if there is no room to rise. */
const ramp = (v, from, to) => (to > from ? Math.max(0, Math.min(1, (v - from) / (to - from))) : 1);

class CloseUp {
  constructor(before, after, photos) {
    this.canvases = {before, after};
    this.photos = new Map(photos.map((photo) => [photo.index, photo]));
    for (const canvas of [before, after]) {
      onDrag(canvas, (dx) => {
        this.bearing -= dx / 100;
        this.draw();
      });
    }
    new ResizeObserver(() => this.change && this.draw()).observe(after);
  }

  /** Points are first seen from about where the robot saw them. */
  show(change) {
    const photo = change.sensor === "camera" && this.photos.get(change.index);
    Object.assign(this, {change, photo, content: {}});
    for (const visit of ["before", "after"]) {
      if (photo?.[visit]) this.content[visit] = loadImage("jpeg", photo[visit], () => this.draw());
      if (change.reach)
        this.content[visit] = Int8Array.from(atob(change[visit]), (c) => c.charCodeAt(0));
    }
    const [from, to] = [change.seenFrom, change.spot];
    this.bearing = change.reach ? Math.atan2(to[1] - from[1], to[0] - from[0]) + 0.3 : 0;
    this.draw();
  }

  draw() {
    for (const [visit, canvas] of Object.entries(this.canvases)) {
      const sheet = freshPen(canvas);
      const content = this.content[visit];
      if (content instanceof Image)
        this.drawPhoto(sheet, content);
      else if (content)
        this.drawPoints(sheet, content, visit === "before" ? 0.12 : 0.06);
      else {
        const text = this.photo ? "This map keeps no pictures." : "No picture in this report.";
        drawText(sheet.pen, text, sheet.width / 2, sheet.height / 2, PALETTE.quiet, "center");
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
    strokePath(pen, box, "#fff", 4);
    strokePath(pen, box, PALETTE[kind], 2);
  }

  /** From metres about the box's centre to [x, y, depth], looking a little down. */
  projector({width, height}) {
    const [sin, cos, tilt] = [Math.sin(this.bearing), Math.cos(this.bearing), 0.3];
    const [x, y, z] = this.change.size;
    const across = Math.hypot(x, y);
    const scale = Math.min(width / (across + 2.5), height / (z + across * Math.sin(tilt) + 1.2));
    const project = (px, py, pz) => {
      const ahead = px * cos + py * sin;
      const up = pz * Math.cos(tilt) + ahead * Math.sin(tilt);
      const depth = ahead * Math.cos(tilt) - pz * Math.sin(tilt);
      return [width / 2 + (px * sin - py * cos) * scale, height / 2 - up * scale, depth];
    };
    return {project, scale};
  }

  drawPoints(sheet, bytes, dotM) {
    const {pen} = sheet;
    const {project, scale} = this.projector(sheet);
    const {reach, kind, size} = this.change;
    const dots = [];
    for (let i = 0; i < bytes.length; i += 4) {
      const [x, y, z] = [0, 1, 2].map((axis) => (bytes[i + axis] * reach) / 127);
      dots.push({at: project(x, y, z), own: bytes[i + 3], rise: z + size[2] / 2});
    }
    dots.sort((a, b) => a.own - b.own || b.at[2] - a.at[2]);
    const radius = Math.max(1, (dotM * scale) / 2);
    for (const {at, own, rise} of dots) {
      // Both grow stronger with height, which sets a thing off from the ground in its box.
      pen.fillStyle = own ? PALETTE[kind] : PALETTE.quiet;
      pen.globalAlpha =
          own ? 0.2 + 0.7 * ramp(rise, 0.15, size[2] / 2) : 0.3 + 0.4 * ramp(rise, 0.2, 1);
      pen.beginPath();
      pen.arc(at[0], at[1], own ? radius : 0.7 * radius, 0, 2 * Math.PI);
      pen.fill();
    }
    this.drawBox(pen, project);
  }

  drawBox(pen, project) {
    const {size, kind} = this.change;
    const corner = (bits) =>
        project(...size.map((side, axis) => side * (((bits >> axis) & 1) - 0.5)));
    pen.globalAlpha = 0.55;
    for (let bits = 0; bits < 8; bits++) {
      for (const axis of [1, 2, 4].filter((bit) => !(bits & bit))) {
        strokePath(pen, [corner(bits), corner(bits | axis)], PALETTE[kind], 1);
      }
    }
  }
}
