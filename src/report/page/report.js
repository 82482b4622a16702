// Fills the page from its data. Names only ever enter it as text.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const KINDS = ['appeared', 'disappeared', 'altered'];
const framesOf = Object.fromEntries(
    Object.keys(SENSORS).map((sensor) => [sensor, data.frames.filter((f) => f.sensor === sensor)]),
);
const entries = entriesOf(data);
const countOf = (group) => entries.filter((entry) => entry.group === group).length;
const followsEarlier =
    data.earlier.length > 0 || data.changes.some(({mark, routine}) => routine || mark !== 'new');
const ignoredPhotos = data.frames.filter(({ignored}) => ignored).length;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function headline() {
  const compared = data.frames.filter(({status}) => status === 'ok').length - ignoredPhotos;
  if (compared === 0) return 'Nothing was compared';
  if (countOf('new') > 0) return counted(countOf('new'), followsEarlier ? 'new change' : 'change');
  const partial = compared < data.frames.length || data.coverage.blocked.length > 0;
  const nothing = countOf('routine') > 0 ? 'Nothing unusual' : 'Nothing new';
  return `${followsEarlier ? nothing : 'No changes'} ${partial ? 'where compared' : 'seen'}`;
}

function showHeader() {
  byId('headline').textContent = headline();
  document.title = `${headline()} · changedet`;
  const frames = Object.entries(SENSORS)
                     .filter(([sensor]) => framesOf[sensor].length > 0)
                     .map(([sensor, noun]) => counted(framesOf[sensor].length, noun));
  const mapName = data.map.path.split('/').at(-1) || 'a temporary map';
  byId('summary').textContent = `${frames.join(' and ') || 'No frames'} against ${mapName}`;
  const what = {lidar: 'surface in reach', camera: 'views on the route'};
  for (const sensor of Object.keys(SENSORS).filter((name) => name in data.coverage)) {
    const value = data.coverage[sensor];
    const text = `${Math.floor(100 * value + 1e-6)} % of the mapped ${what[sensor]} compared`;
    byId('coverage').append(element('label', {}, element('progress', {value}), text));
  }
}

function showFilters() {
  const add = (parent, name, count, text) => {
    if (count === 0) return;
    const button = element('button', {className: name}, `${count} ${text}`);
    button.ariaPressed = String(!hidden.has(name));
    button.onclick = () => {
      if (!hidden.delete(name)) hidden.add(name);
      button.ariaPressed = String(!hidden.has(name));
      filter();
    };
    byId(parent).append(button);
  };
  for (const kind of KINDS) {
    add('kinds', kind, entries.filter(({tone}) => tone === kind).length, kind);
  }
  for (const [group, text] of Object.entries(GROUPS)) {
    if (group !== 'new' || followsEarlier) add('groups', group, countOf(group), text);
  }
}

function showWarnings(gaps) {
  const missed = gaps.reduce((sum, gap) => sum + gap.frames.length, 0);
  const lines = data.coverage.blocked.map(
      ({lidar, from_deg: from, to_deg: to}) => `Blocked: lidar ${lidar} saw nothing from ` +
          `${from.toFixed(0)}° to ${to.toFixed(0)}°, anticlockwise from its x axis.`);
  if (missed > 0) {
    lines.push(
        `Not checked: ${missed.toLocaleString('en')} of ${counted(data.frames.length, 'frame')} ` +
        'could not be compared with the map.');
  }
  if (ignoredPhotos > 0) {
    lines.push(`Ignored: ${counted(ignoredPhotos, 'photo')} in an ignored region, not compared.`);
  }
  if (lines.length > 0) lines.push('Anything may have changed there.');
  const moved = data.frames.filter((frame) => frame.moved_m);
  if (moved.length > 0) {
    const farthest = moved.reduce((most, frame) => Math.max(most, frame.moved_m), 0);
    lines.push(
        `Moved: ${counted(moved.length, 'scan')} fitted the map up to ${farthest.toFixed(1)} m ` +
        'from the given poses, which is more than their stated error.');
  }
  byId('warning').hidden = lines.length === 0;
  byId('warning-text').textContent = lines.join(' ');
  for (const {status, sensor, frames, path} of gaps) {
    const names = frames[0].name + (frames.length > 1 ? ` to ${frames.at(-1).name}` : '');
    const cause = status === 'lost' ? 'Lost' : 'Off the map';
    const reasons = [...new Set(frames.map(({reason}) => reason))].slice(0, 2).join('; ');
    const text = `${cause} for ${counted(frames.length, SENSORS[sensor])}: ${names} (${reasons})`;
    const onclick = () => {
      showView('top');
      site.fit(path);
    };
    byId('stretches').append(element('button', {onclick}, text));
  }
}

function listRow(entry) {
  const {id, kind, group, tone, extent, where, confidence} = entry;
  const what = element('span', {}, element('b', {}, group === 'passer' ? GROUPS.passer : kind));
  if (followsEarlier && group !== 'passer') what.append(element('em', {}, GROUPS[group]));
  what.append(element('small', {}, `${extent} ${where}`));
  const properties = {className: `row ${tone}`, role: 'option', onclick: () => select(entry)};
  const cells = [element('span', {}, id), what, element('span', {}, percent(confidence))];
  return element('div', properties, ...cells);
}

function showDetail(entry) {
  const {id, kind, group, tone, sensor, stands, extent, where, confidence, frame} = entry;
  Object.assign(byId('detail'), {hidden: false, className: `${tone} ${sensor}`});
  const mark = followsEarlier ? `, ${GROUPS[group]}` : '';
  byId('title').textContent = group === 'passer' ? `Passer ${id}` : `Change ${id}: ${kind}${mark}`;
  const facts = [`${extent} ${where}`, `confidence ${percent(confidence)}`];
  if (sensor === 'lidar' && stands) facts.push(`best seen in ${frame}`);
  if (sensor === 'camera' && entry.place) facts.push(`in ${frame}`);
  if (entry.camera) facts.push('found by the camera too');
  if (entry.earlier_id) facts.push(`was change ${entry.earlier_id}`);
  byId('facts').textContent = facts.join(' · ');
  byId('times').textContent = sightingsText(entry).join(' · ');
  byId('command').parentElement.hidden = !data.map.path || !(stands || group === 'not_seen');
  byId('command').textContent =
      `changedet accept ${quoted(data.map.path)} ${quoted(data.folder)} ${entry.ids.join(' ')}`;
  const photo = sensor === 'camera' && closeUp.photos.get(entry.index);
  if (photo?.width > 2.5 * photo?.height) byId('detail').classList.add('wide');
  for (const visit of ['before', 'after']) byId(visit).parentElement.hidden = !stands;
  if (stands) closeUp.show(entry);
  byId('photo').parentElement.hidden = !changePhoto.show(id);
}

function select(entry) {
  if (!entry) return;
  if (site.selected) site.selected.row.ariaSelected = 'false';
  entry.row.ariaSelected = 'true';
  entry.row.scrollIntoView({block: 'nearest'});
  showDetail(entry);
  for (const view of [site, space]) view.selected = entry;
  for (const view of byId('space').hidden ? [site] : [slice, space]) view.reveal(entry);
  for (const view of [site, space]) view.redraw();
}

function filter() {
  for (const entry of entries) entry.row.hidden = hidden.has(entry.tone) || hidden.has(entry.group);
  site.entries = space.entries = entries.filter(({row}) => !row.hidden);
  if (!site.selected || site.selected.row.hidden) select(site.entries[0]);
  for (const view of [site, space]) view.redraw();
}

function chooseUp() {
  const axes = axesAbout(UPS[byId('up').value] ?? data.site.sensor_up);
  space.setAxes(axes);
  slice.reset();
  closeUp.setAxes(axes);
}

function showView(name) {
  for (const view of ['top', 'space']) {
    byId(view).hidden = view !== name;
    byId(`show-${view}`).ariaPressed = String(view === name);
  }
  if (name === 'space' && !space.axes) chooseUp();
}

const stretches = Object.values(framesOf).flatMap(stretchesOf);
const site = new SiteView(byId('map'), data.tiles, stretches, select);
const space = new SpaceView(byId('cloud'), data.site, stretches, select);
const slice = new SliceControl(
    space, {low: byId('low'), high: byId('high'), profile: byId('profile'), text: byId('slice')});
const closeUp = new CloseUp(byId('before'), byId('after'), data.photos);
const changePhoto = new ChangePhoto(byId('photo'), data.change_photos);
// The report opens on what is new, if anything is. What is routine starts folded away, and so
// does the rest of a busy site's turnover.
const hidden = new Set(countOf('new') > 0 ? ['still_there', 'not_seen', 'resolved'] : []);
if (countOf('routine') > 0) ['routine', 'resolved'].forEach((group) => hidden.add(group));

for (const entry of entries) entry.row = byId('list').appendChild(listRow(entry));
showHeader();
showFilters();
showWarnings(stretches.filter(({status}) => status !== 'ok'));
byId('site').classList.toggle('lidar', framesOf.lidar.length > 0);
for (const view of ['top', 'space']) {
  Object.assign(byId(`show-${view}`), {hidden: !data.site.points, onclick: () => showView(view)});
}
byId('up').onchange = chooseUp;
byId('fit').onclick = () => (byId('space').hidden ? site : space).fitAll();
byId('copy').onclick = () => {
  getSelection().selectAllChildren(byId('command'));
  navigator.clipboard?.writeText(byId('command').textContent);
};
document.onkeydown = (event) => {
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (!step || event.target.matches?.('input, select')) return;
  event.preventDefault();
  select(site.entries[site.entries.indexOf(site.selected) + step]);
};
filter();
site.fitAll();
