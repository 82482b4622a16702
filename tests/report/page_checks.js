// Runs inside a report. It looks only at what a person could: text, layout and pixels.

const complaints = [];
const expect = (what, holds) => holds || complaints.push(what);
const find = (selector) => document.querySelector(selector);
const textOf = (selector) => find(selector).textContent;
const settle = () => new Promise((resolve) => setTimeout(resolve, 200));
const shownIds = () => [...document.querySelectorAll('.row')]
                           .filter((row) => row.offsetHeight > 0)
                           .map((row) => row.firstChild.textContent)
                           .join();
const ODD_NAME = '<img src=x onerror=window.ran=1><' +
    '!--<' +
    'script>';

/** The positions of a canvas's pixels that are close to a colour. */
function pixelsOf(selector, rgb) {
  const canvas = find(selector);
  const {data: bytes} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const found = [];
  for (let i = 0; i < bytes.length; i += 4) {
    if (bytes[i + 3] > 190 && rgb.every((sample, k) => Math.abs(bytes[i + k] - sample) < 8)) {
      found.push([(i / 4) % canvas.width, Math.floor(i / 4 / canvas.width)]);
    }
  }
  return found;
}

async function crowdedDrive() {
  const rows = [...document.querySelectorAll('.row')];
  const rowOf = (id) => rows.find((row) => row.firstChild.textContent === String(id));
  const confidences = rows.map((row) => parseInt(row.lastChild.textContent));
  expect('headline', textOf('h1') === '1,000 changes' && rows.length === 1000);
  expect('order', confidences.every((c, i) => i === 0 || c <= confidences[i - 1]));

  expect('warning', find('#warning').offsetHeight > 0 && textOf('#warning').includes('20 of 200'));
  expect('lost stretch', textOf('#stretches').includes('Lost for 10 scans: scan90 to scan99'));
  expect('unmapped stretch', textOf('#stretches').includes('Off the map for 10 scans: scan190'));
  expect('gaps drawn', pixelsOf('#map', [255, 196, 0]).length > 50);

  rowOf(1).click();
  await settle();
  expect(
      'selection', textOf('#title') === 'Change 1: appeared' && rowOf(1).ariaSelected === 'true');
  expect('one selected', document.querySelectorAll('[aria-selected=true]').length === 1);
  expect('after shows it', pixelsOf('#after', [224, 72, 16]).length > 5);
  expect(
      'before does not',
      pixelsOf('#before', [224, 72, 16]).length < pixelsOf('#after', [224, 72, 16]).length);
  expect('frame name', textOf('#facts').includes(ODD_NAME));
  expect('map name', textOf('#summary').endsWith('<b>$(x).cdmap'));
  const map = '\'/it\'\\\'\'s <' +
      '/script>/<b>$(x).cdmap\'';
  expect('command', textOf('#command').startsWith(`changedet accept ${map} /`));

  // The dark ring of the selection, less the scale bar, must lie around the change that is picked.
  rowOf(700).click();
  await settle();
  const {left, top, height} = find('#map').getBoundingClientRect();
  const ring = pixelsOf('#map', [29, 37, 48]).filter(([, y]) => y < height - 40);
  const [x, y] = [0, 1].map((axis) => ring.reduce((sum, p) => sum + p[axis], 0) / ring.length);
  rowOf(707).click();
  find('#map').dispatchEvent(new MouseEvent('click', {clientX: left + x, clientY: top + y}));
  expect('shown on the map', textOf('#title').startsWith('Change 700:'));

  document.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowDown'}));
  expect('arrow key', rowOf(700).nextSibling.ariaSelected === 'true');
  find('#kinds .appeared').click();
  expect('filter', rows.filter((row) => row.offsetHeight > 0).length === 666);
}

async function laterPatrol() {
  expect('headline', textOf('h1') === '1 new change' && shownIds() === '6,5');
  expect('coverage', textOf('#coverage').startsWith('49 %'));
  expect(
      'blocked', find('#warning').offsetHeight > 0 && textOf('#warning').includes('10° to 170°'));
  expect('passer\'s path', pixelsOf('#map', [176, 32, 122]).length > 30);
  find('.row.passer').click();
  expect(
      'passer\'s times',
      textOf('#times').includes('2023-11-14 22:13:20 UTC to 2023-11-14 22:14:21'));
  for (const group of ['still_there', 'not_seen', 'resolved']) find(`#groups .${group}`).click();
  expect('all marks', shownIds() === '6,1,5,3,2');

  const paintedAfter = async (selector, value, type) => {
    Object.assign(find(selector), {value}).dispatchEvent(new Event(type));
    await settle();
    return pixelsOf('#cloud', []).length;
  };
  find('#show-space').click();
  const both = await paintedAfter('#low', -99, 'input');
  const upper = await paintedAfter('#low', 2, 'input');
  expect('the slice hides the ground floor', upper > 2000 && upper < 0.6 * both);
  expect('and its route', pixelsOf('#cloud', [18, 136, 106]).length === 0);
  await paintedAfter('#up', '-z', 'change');
  expect('z down', parseFloat(textOf('#slice')) < -3.5);
}

async function routineAndPhoto() {
  expect('folded', textOf('h1') === '1 new change' && shownIds() === '1');
  expect('photo', pixelsOf('#photo', [80, 80, 80]).length > 5000);
  expect('counted', textOf('#groups .routine') === '1 routine');
  find('#groups .routine').click();
  expect('unfolded', shownIds() === '1,2');
  find('.row.routine').click();
  expect('no photo', textOf('#title').endsWith('routine') && find('#photo').offsetHeight === 0);
}

async function slantedFence() {
  const blue = pixelsOf('#map', [24, 112, 214]);
  const [[left, right], [top, bottom]] = [0, 1].map(
      (axis) => [Math.min(...blue.map((p) => p[axis])), Math.max(...blue.map((p) => p[axis]))]);
  const offDiagonal = ([x, y]) =>
      Math.abs((x - left) / (right - left) - (bottom - y) / (bottom - top));
  expect('a strip', blue.length > 200 && blue.every((pixel) => offDiagonal(pixel) < 0.15));
  expect('its length', textOf('.row.disappeared').includes('50.0 × 0.5 × 2.0 m'));
  const titleAfterClick = ([x, y]) => {
    const map = find('#map').getBoundingClientRect();
    find('#map').dispatchEvent(
        new MouseEvent('click', {clientX: map.left + x, clientY: map.top + y}));
    return textOf('#title');
  };
  expect(
      'not picked in its box', titleAfterClick([right - 30, bottom - 30]).startsWith('Change 2'));
  expect('picked at its end', titleAfterClick(blue.at(-1)).startsWith('Change 3'));
}

async function redPhoto() {
  expect('no warning', find('#warning').offsetHeight === 0);
  expect('frame name', textOf('.row').includes(ODD_NAME));
  expect('before', pixelsOf('#before', [90, 90, 90]).length > 5000);
  expect('after', pixelsOf('#after', [200, 0, 0]).length > 5000);
}

async function lostDrive() {
  expect('headline', textOf('h1') === 'Nothing was compared');
  expect('warning', find('#warning').offsetHeight > 0 && textOf('#stretches').includes(ODD_NAME));
}

async function run(checks) {
  window.onerror = (message) => complaints.push(message);
  await settle();
  await checks().catch((error) => complaints.push(error));
  expect('names stay text', !window.ran && !find('img') && !find('header b'));
  document.documentElement.dataset.verdict = complaints.join('; ') || 'passed';
}
