// Turns the report's data into the entries of its list, and into words.

const SENSORS = {
  lidar: 'scan',
  camera: 'photo'
};

/** In the order of the list. */
const GROUPS = {
  new: 'new',
  still_there: 'still there',
  passer: 'came and went',
  routine: 'routine',
  not_seen: 'not seen this time',
  resolved: 'resolved'
};

const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const percent = (share) => `${Math.min(99, Math.round(100 * share))} %`;  // Nothing is certain.
const quoted = (word) =>
    (/^[\w./+-]+$/.test(word) ? word : `'${word.replaceAll('\'', '\'\\\'\'')}'`);

/** A clock that reads between the years 2001 and 2286 is taken for Unix time. */
function timeText(seconds) {
  if (seconds < 1e9 || seconds > 1e10) return `${seconds.toFixed(1)} s`;
  return `${new Date(seconds * 1000).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}

function sightingsText({first_seen: first, last_seen: last, since, mark}) {
  const when = ({time, frame}) => (time === undefined ? frame : timeText(time));
  const parts = [];
  if (first) parts.push(`seen from ${when(first)} to ${when(last)}`);
  if (!first && last) parts.push(`last seen ${when(last)}`);
  if (mark !== 'new' && since !== undefined) parts.push(`first found ${timeText(since)}`);
  return parts;
}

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

/** `positions` gives where each frame was taken, by sensor and name. `sizes` are by id. */
function describe(entry, positions, sizes) {
  const lidar = entry.sensor === 'lidar';
  entry.stands = entry.mark === 'new' || entry.mark === 'still_there';
  entry.group = entry.stands && entry.routine ? 'routine' : (entry.mark ?? 'passer');
  entry.tone = entry.stands && !entry.routine ? entry.kind : entry.group;
  entry.ids = [entry, ...(entry.camera ?? [])].map(({id}) => id);
  entry.size = entry.max.map((high, axis) => high - entry.min[axis]);
  entry.centre = entry.min.map((low, axis) => low + entry.size[axis] / 2);
  entry.seenFrom = positions.get(`${entry.sensor}/${entry.frame}`);
  entry.place = lidar ? entry.centre : entry.position;
  entry.spot = (entry.place ?? entry.seenFrom)?.slice(0, 2);
  const sides = sizes.get(entry.id) ?? entry.size;
  entry.extent = sides.map((v) => v.toFixed(lidar ? 1 : 0)).join(' × ') + (lidar ? ' m' : ' px');
  entry.where = entry.place ? `at ${entry.place.map((v) => v.toFixed(1)).join(', ')}` :
                              `in ${entry.frame ?? 'an earlier photo'}`;
}

/** The changes, the passers and the last patrol's changes, with what is new first. */
function entriesOf({changes, passers, earlier, frames, sizes}) {
  const positions = new Map(frames.map((f) => [`${f.sensor}/${f.name}`, f.position]));
  const entries = [...changes, ...passers, ...earlier];
  const sizesById = new Map(sizes);
  for (const entry of entries) describe(entry, positions, sizesById);
  const rank = ({group}) => Object.keys(GROUPS).indexOf(group);
  return entries.sort((a, b) => rank(a) - rank(b));
}
