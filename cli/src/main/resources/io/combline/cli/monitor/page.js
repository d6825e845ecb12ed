'use strict';

const REFRESH_MILLIS = 3000;
const ANSWER_MILLIS = 10000;
const COLOURS = ['#0969da', '#d1730f', '#1a7f37', '#8250df', '#cf222e', '#1b7c83'];
const PLOT = {left: 56, right: 890, top: 10, bottom: 175};
const STATE_ORDER = ['stale', 'copying', 'snapshot', 'current'];
const TABLES_AT_A_TIME = 100;
const MOST_LINES = 10;

const filter = document.getElementById('filter');
let tables = [];
let tableLimit = TABLES_AT_A_TIME;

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

const lagCell = seconds => element('td', seconds === null ? '' : duration(seconds), 'number');

function firstLines(tag, texts) {
  const left = texts.length - MOST_LINES;
  return [...texts.slice(0, MOST_LINES), ...(left > 0 ? [`and ${left.toLocaleString('en')} more`] : [])]
    .map(text => element(tag, text, 'message'));
}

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
    element('td', [key, source.source], 'nowrap'),
    badge(source.state),
    element('td', source.owner ?? 'none', 'nowrap'),
    lagCell(source.lag),
    number(source.seqno),
    element('td', source.position, 'nowrap'),
    element('td', firstLines('div', source.errors.map(lastError))),
  ]);
}

function lastError({job, message, ongoing, since, seen_at: seenAt}) {
  const when = `${ongoing ? 'Since' : 'Until'} ${new Date(ongoing ? since : seenAt).toLocaleString()}`;
  return `${when}, in ${job}: ${message.split('\n')[0]}`;
}

function recopies({recopies: count, last_recopy: last}) {
  const times = count === 1 ? 'once,' : `${count} times, last`;
  return last === null ? '' : `Copied again ${times} at ${new Date(last.started_at).toLocaleString()}: ${last.cause}`;
}

// Beside long names there is little room for a sentence, so the notes get a row of their own.
function tableRows(table) {
  const notes = [table.reason, table.merge_error, recopies(table)].filter(Boolean);
  const figures = element('tr', [
    element('td', table.source),
    element('td', [`${table.schema}.${table.table}`, element('div', table.hive_table, 'faint')]),
    badge(table.state),
    lagCell(table.lag),
    number(table.base_rows),
    number(table.unmerged),
    element('td', table.size, 'number'),
    element('td', table.next, 'nowrap'),
  ]);
  const cell = Object.assign(element('td', firstLines('div', notes)), {colSpan: figures.cells.length - 1});
  return notes.length === 0 ? [figures] : [figures, element('tr', [element('td'), cell], 'notes')];
}

function targetRow(target, sources) {
  const fed = sources.some(({source, owner}) => source === target.source && owner !== null);
  const behind = target.tables.filter(table => table.state === 'stale');
  return element('tr', [
    element('td', target.source),
    element('td', target.target),
    badge(!fed ? 'waiting' : target.error !== null ? 'retrying' : behind.length > 0 ? 'stale' : 'active'),
    lagCell(target.lag),
    number(target.seqno),
    number(target.conflicts),
    element('td', firstLines('div', [
      ...(target.error === null ? [] : [target.error]),
      ...behind.map(table => `${table.schema}.${table.table}: ${table.reason}`),
    ])),
  ]);
}

// Thousands of rows would make each refresh slow, so only the first are drawn.
function showTables() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const matching = tables.filter(table => {
    const text = `${table.source}.${table.schema}.${table.table} ${table.hive_table ?? ''} ${table.state}`.toLowerCase();
    return words.every(word => text.includes(word));
  });
  const shown = matching.slice(0, tableLimit);
  fill('tables', shown.flatMap(tableRows));
  fill('count', [`${shown.length.toLocaleString('en')} of ${matching.length.toLocaleString('en')}`]);
  document.getElementById('more').hidden = shown.length === matching.length;
}

function showHealth(state) {
  Object.assign(document.getElementById('health'), {textContent: state, className: 'badge ' + state});
  document.body.classList.toggle('outdated', state === 'unreachable');
}

async function refresh() {
  try {
    const status = await (await fetch('status.json', {signal: AbortSignal.timeout(ANSWER_MILLIS)})).json();
    const urgency = table => table.merge_error === null ? STATE_ORDER.indexOf(table.state) : 0;
    showHealth(status.problems.length > 0 ? 'unhealthy' : status.warnings.length > 0 ? 'degraded' : 'healthy');
    fill('problems', firstLines('li', [...status.problems, ...status.warnings]));
    fill('chart', chart(status.sources));
    fill('sources', status.sources.map(sourceRow));
    document.getElementById('target-section').hidden = status.targets.length === 0;
    fill('targets', status.targets.map(target => targetRow(target, status.sources)));
    tables = status.tables.sort((a, b) => urgency(a) - urgency(b));
    showTables();
  } catch (failure) {
    showHealth('unreachable');
    fill('problems', [element('li', 'Combline does not answer. What follows is from its last answer.')]);
  }
  setTimeout(refresh, REFRESH_MILLIS);
}

filter.value = new URLSearchParams(location.search).get('filter') ?? '';
filter.addEventListener('input', showTables);
document.getElementById('more').addEventListener('click', () => {
  tableLimit += TABLES_AT_A_TIME;
  showTables();
});
refresh();
