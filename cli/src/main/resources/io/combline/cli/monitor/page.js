'use strict';

const REFRESH_MILLIS = 3000;
const COLOURS = ['#0969da', '#d1730f', '#1a7f37', '#8250df', '#cf222e', '#1b7c83'];
const PLOT = {left: 56, right: 890, top: 10, bottom: 175};
const STATE_ORDER = ['stale', 'copying', 'snapshot', 'current'];

// Names come from the sources, so they are only ever set as text.
function element(tag, content, className = '') {
  const node = document.createElement(tag);
  node.append(...[content ?? ''].flat());
  node.className = className;
  return node;
}

function shape(tag, attributes, text = '') {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.textContent = text;
  return node;
}

const badge = state => element('td', element('span', state, 'badge ' + state));
const number = value => element('td', value.toLocaleString('en'), 'number');
const colour = index => COLOURS[index % COLOURS.length];
const fill = (id, nodes) => document.getElementById(id).replaceChildren(...nodes);

function duration(seconds) {
  const [size, unit] = seconds >= 7200 ? [3600, 'h'] : seconds >= 120 ? [60, 'min'] : [1, 's'];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}

function chart(sources) {
  const points = sources.flatMap(source => source.lag_history);
  if (points.length === 0) {
    return [shape('text', {x: PLOT.left, y: 100}, 'Nothing is published yet.')];
  }
  const end = Math.max(...points.map(([time]) => time));
  const start = Math.min(end - 10000, ...points.map(([time]) => time));
  const highest = 2 * Math.ceil(Math.max(1, ...points.map(([, lag]) => lag)) / 2);
  const x = time => PLOT.left + (PLOT.right - PLOT.left) * (time - start) / (end - start);
  const y = lag => PLOT.bottom - (PLOT.bottom - PLOT.top) * lag / highest;
  return [
    ...[0, highest / 2, highest].flatMap(lag => [
      shape('line', {x1: PLOT.left, x2: PLOT.right, y1: y(lag), y2: y(lag)}),
      shape('text', {x: PLOT.left - 8, y: y(lag) + 4, 'text-anchor': 'end'}, duration(lag)),
    ]),
    shape('text', {x: PLOT.left, y: 195}, new Date(start).toLocaleTimeString()),
    shape('text', {x: PLOT.right, y: 195, 'text-anchor': 'end'}, new Date(end).toLocaleTimeString()),
    ...sources.map((source, index) => shape('polyline', {
      stroke: colour(index),
      points: source.lag_history.map(([time, lag]) => `${x(time).toFixed(1)},${y(lag).toFixed(1)}`).join(' '),
    })),
  ];
}

function sourceRow(source, index) {
  const key = element('span', '● ');
  key.style.color = colour(index);
  return element('tr', [
    element('td', [key, source.source]),
    badge(source.failures.length > 0 ? 'retrying' : source.state),
    element('td', source.lag === null ? '' : duration(source.lag), 'number'),
    number(source.seqno),
    element('td', source.position, 'position'),
  ]);
}

function recopies({recopies: count, last_recopy: last}) {
  const times = count === 1 ? 'Once,' : `${count} times, last`;
  return last === null ? '' : `${times} at ${new Date(last.started_at).toLocaleString()}: ${last.cause}`;
}

function tableRow(table) {
  return element('tr', [
    element('td', table.source),
    element('td', `${table.schema}.${table.table}`),
    element('td', table.hive_table),
    badge(table.state),
    number(table.unmerged),
    element('td', table.reason),
    element('td', recopies(table)),
  ]);
}

function targetRow(target) {
  const behind = target.tables.filter(table => table.state === 'stale');
  return element('tr', [
    element('td', target.source),
    element('td', target.target),
    badge(target.error !== null ? 'retrying' : behind.length > 0 ? 'stale' : 'active'),
    element('td', target.lag === null ? '' : duration(target.lag), 'number'),
    number(target.seqno),
    number(target.conflicts),
    element('td', behind.map(table => element('div', `${table.schema}.${table.table}: ${table.reason}`))),
  ]);
}

function showHealth(state) {
  Object.assign(document.getElementById('health'), {textContent: state, className: 'badge ' + state});
}

async function refresh() {
  try {
    const status = await (await fetch('status.json')).json();
    const failures = status.sources.flatMap(one => one.failures.map(text => `${one.source}: ${text}`));
    const urgency = table => STATE_ORDER.indexOf(table.state);
    showHealth(status.problems.length === 0 ? 'healthy' : 'unhealthy');
    fill('problems', [...status.problems, ...failures].map(text => element('li', text)));
    fill('chart', chart(status.sources));
    fill('sources', status.sources.map(sourceRow));
    document.getElementById('warehouses').hidden = status.targets.length === 0;
    fill('targets', status.targets.map(targetRow));
    fill('tables', status.tables.sort((a, b) => urgency(a) - urgency(b)).map(tableRow));
  } catch (failure) {
    showHealth('unreachable');
  }
  setTimeout(refresh, REFRESH_MILLIS);
}

refresh();
