// @ts-check
import { patch } from './patch.js';
import { byId, counted, element, faint, percent, plot, showTip, size, span, spread } from './plot.js';

/**
 * @typedef {import('./plot.js').Trace} Trace
 * @typedef {import('./plot.js').Child} Child
 * @typedef {{cpus: number, mib: number, gpus: number}} Size
 * @typedef {{id: string, name: string, uid: number, user: string, partition: string, external: boolean,
 *   paused: boolean, size: Size, since: number, ends: number, card: string, wait: string, clock_start: number,
 *   tasks: number}} Job
 * @typedef {Job & {measured: boolean, cpu: Trace, memory: Trace, gpu: ?Trace}} RunningJob
 * @typedef {{number: number, model: string, used_mib: ?number, total_mib: ?number, celsius: ?number, watts: ?number,
 *   load: Trace, held: boolean, holder: ?Job}} Card
 * @typedef {{size: Size, held: Size, free: Size, outage: string, cpu: Trace, memory: Trace, gpu: Trace}} Machine
 * @typedef {{time: number, queue_time: number, name: string, private: boolean, tracks_memory: boolean,
 *   reboot: ?number, node: ?Machine, cards: Card[], running: RunningJob[], waiting: Job[],
 *   waiting_count: number, cancelled: Job[], period: number, silent: string}} State
 */

const pollSeconds = 3;
const lateSeconds = 10;
const mostRows = 300;

/** @type {?State} */
let state = null;
let viewer = NaN;
let now = 0;
let clockOffset = 0; // The server's clock less ours.
let serverAnswers = true;
/** @type {Set<string>} */
const expanded = new Set();
const filter = /** @type {HTMLInputElement} */ (byId('filter'));
const order = /** @type {HTMLSelectElement} */ (byId('order'));

/** @type {Record<string, (job: RunningJob) => number>} */
const ranks = {
  size: job => job.size.gpus * 1e6 + job.size.cpus,
  idle: job => job.size.cpus * (100 - (job.cpu.now ?? 100)),
  newest: job => job.since,
  mine: job => +(job.uid === viewer),
};

/** @type {(...shares: number[]) => HTMLElement} */
function meter(...shares) {
  return element('div', 'meter', ...shares.map(share => {
    const part = element('i', '');
    part.style.width = `${Math.min(share, 100)}%`;
    return part;
  }));
}

/** @type {(kind: string, title: string, node: Machine, part: keyof Size, use: Trace, unit: (n: number) => string,
 *   hint?: string) => Child} */
function tile(kind, title, node, part, use, unit, hint = '') {
  const heldShare = node.held[part] / node.size[part] * 100;
  return node.size[part] > 0 && element('div', `panel ${kind}`,
    element('h3', '', title),
    element('p', 'big', unit(node.free[part]), element('span', 'faint', ` of ${unit(node.size[part])} free`)),
    meter(heldShare, use.now ?? 0),
    spread(faint(`${percent(Math.round(heldShare))} held by jobs`),
      use.now !== null && faint(`${percent(use.now)} in use`)),
    hint && element('p', 'faint', hint),
    plot(use, state?.time ?? now));
}

/** @type {(card: Card) => Child} */
function gpuCard({ number, model, used_mib, total_mib, celsius, watts, load, held, holder }) {
  const sensors = [celsius !== null && `${celsius} °C`, watts !== null && `${watts} W`].filter(Boolean).join(' · ');
  return element('div', 'panel gpu',
    spread(element('h3', 'clip', `GPU ${number} `, faint(model)), element('span', 'figure', percent(load.now))),
    element('p', 'clip', holder ? `${holder.user} · job ${holder.id}` : held ? 'Held' : 'No job'),
    spread(faint(used_mib !== null && total_mib ? `${size(used_mib)} of ${size(total_mib)}` : ''), faint(sensors)),
    plot(load, state?.time ?? now));
}

/** @type {(job: Job, facts: string[], ...more: Child[]) => HTMLElement} */
function jobHead(job, facts, ...more) {
  return element('div', '',
    element('div', 'title', element('span', 'id', job.id), element('b', 'clip', job.name),
      job.paused && element('span', 'tag paused', 'paused'),
      job.external && element('span', 'tag', 'external'),
      job.card !== 'none' && element('span', `tag ${job.card}`, `${job.card} card`)),
    element('p', 'faint clip', [job.user, job.partition, ...facts].join(' · ')), ...more);
}

/** @type {(kind: string, job: Job, trace: ?Trace, of: string) => HTMLElement} */
function usage(kind, job, trace, of) {
  if (!trace) return element('div', '');
  const isLow = trace.now !== null && trace.now < 20 && (trace.overall ?? 100) < 20 && now - job.since > 300;
  return element('div', kind,
    spread(element('span', isLow ? 'figure low' : 'figure', percent(trace.now)), faint(`of ${of}`)),
    plot(trace, state?.time ?? now),
    element('p', 'faint more', `${kind === 'memory' ? 'Peak' : 'Mean'} so far: ${percent(trace.overall)}`));
}

/** @type {(words: string) => string} */
function sentence(words) {
  const plain = words.replace(/^(is|was) /, '').replaceAll('`', '');
  return plain[0].toUpperCase() + plain.slice(1);
}

/** @type {(job: RunningJob, showsGpus: boolean) => HTMLElement} */
function runningRow(job, showsGpus) {
  const until = job.paused && state ? state.queue_time : now;
  const limit = job.ends - until < 3e7 ? `At most ${span(job.ends - until)} left` : 'No time limit';
  const row = element('div', job.uid === viewer ? 'row mine' : 'row',
    jobHead(job, [span(until - job.clock_start)], job.wait && element('p', 'faint', sentence(job.wait)),
      element('p', 'faint more', limit)),
    usage('cpu', job, job.cpu, counted(job.size.cpus, 'CPU')),
    usage('memory', job, job.memory, job.size.mib ? size(job.size.mib) : 'memory'),
    showsGpus && usage('gpu', job, job.gpu, counted(job.size.gpus, 'GPU')));
  const id = `job-${job.id}`;
  return Object.assign(row, { id, tabIndex: 0, role: 'button', ariaExpanded: `${expanded.has(id)}` });
}

/** @type {(job: Job) => HTMLElement} */
function waitingRow(job) {
  const asks = [counted(job.size.cpus, 'CPU'), ...(job.size.gpus ? [counted(job.size.gpus, 'GPU')] : [])].join(', ');
  const row = element('div', job.uid === viewer ? 'row mine' : 'row',
    jobHead(job, [job.tasks > 1 ? `${job.tasks} tasks of ${asks}` : asks, span(now - job.since)]),
    element('p', '', sentence(job.wait)));
  return Object.assign(row, { id: `queued-${job.id.replace(/_\[.*/, '')}` });
}

/** Whether "12_7" is one of "12_[1-9:2,20%3]". @type {(id: string, word: string) => boolean} */
function hasTask(id, word) {
  const [, array, ranges] = id.match(/^(\d+)_\[([^%\]]*)/) ?? [];
  const [, asked, task] = word.match(/^(\d+)_(\d+)$/) ?? [];
  return !!array && array === asked && ranges.split(',').some(range => {
    const [first, last = first, step = 1] = range.split(/[-:]/).map(Number);
    return +task >= first && +task <= last && (+task - first) % step === 0;
  });
}

/** @type {(job: Job) => boolean} */
function matches(job) {
  const text = [job.id, job.name, job.user, job.partition].join(' ').toLowerCase();
  return filter.value.toLowerCase().split(/\s+/).every(word => text.includes(word) || hasTask(job.id, word));
}

/** @type {<T extends Job>(id: string, jobs: T[], count: number, row: (job: T) => HTMLElement) => void} */
function fill(id, jobs, count, row) {
  const found = jobs.filter(matches);
  const rows = found.slice(0, mostRows).map(row);
  const rest = (filter.value ? found.length : count) - rows.length;
  const unsearched = filter.value && count > jobs.length ? ` The last ${count - jobs.length} were not searched.` : '';
  const last = rest > 0 ? `And ${rest} more.` : rows.length ? '' : count ? 'No job matches.'
    : state?.private ? `No job that you may see is ${id}.` : `No job is ${id}.`;
  byId(`${id}-count`).textContent = `${count}`;
  show(id, [...rows, last + unsearched && element('p', 'empty', last + unsearched)]);
}

/** How old the figures are, and why if they are late. @type {(state: State) => {age: number, trouble: string}} */
function freshness({ time, queue_time, period, silent, running }) {
  const age = now - Math.min(queue_time, time || queue_time);
  // burrod web reads many jobs' use less often.
  const isLate = age > Math.max(period, 0.03 * running.length) + lateSeconds;
  const source = serverAnswers ? silent : 'The server of this page';
  return { age, trouble: source ? `${source} does not answer.` : isLate ? 'No new figures have come.' : '' };
}

/** @type {(state: State) => (string | false)[]} */
function notices({ node, name, reboot, time, silent, running, private: isPrivate }) {
  return [
    !name && 'This host runs no jobs. Each node can serve a page of its own.',
    !!node?.outage && `${name} is ${node.outage}.`,
    !!node && !node.outage && node.free.cpus < node.size.cpus - node.held.cpus && `${name} is reserved, wholly or in part.`,
    reboot !== null && `The machine reboots in ${span(reboot - now)}, on ${new Date(reboot * 1000).toLocaleString()}.`,
    isPrivate && (silent ? 'Until it answers, other users\' jobs are hidden.' : Number.isNaN(viewer)
      ? 'Jobs are private here. To see your own, open this page on the machine or through ssh -L.'
      : 'Jobs are private here, so you see only your own.'),
    time > 0 && running.length > 0 && running.every(job => !job.measured && time - job.since > 60)
      && 'The jobs\' use is unknown: it is measured only where Slurm tracks jobs with cgroup v2.',
  ];
}

/** @type {(id: string, children: Child[]) => void} */
const show = (id, children) => patch(byId(id), [...element('div', '', ...children).childNodes]);

function drawAge() {
  now = Math.floor(Date.now() / 1000 + clockOffset);
  const { age, trouble } = state ? freshness(state) : { age: 0, trouble: 'No answer yet.' };
  byId('pulse').className = trouble ? '' : 'live';
  byId('pulse').textContent = !state ? trouble
    : trouble ? `${trouble} These figures are ${span(age)} old.` : `Updated ${span(age)} ago`;
  document.body.classList.toggle('stale', !!trouble);
}

function draw() {
  drawAge();
  if (!state) return;
  const { node, running } = state;
  show('name', [state.name || 'slurm-burro']);
  document.title = `${state.name} · slurm-burro`;
  show('notices', notices(state).map(text => text && element('p', 'notice', text)));
  const borrowed = running.reduce((sum, job) => sum + (job.external ? job.size.gpus : 0), 0);
  show('tiles', node ? [
    tile('cpu', 'CPUs', node, 'cpus', node.cpu, String),
    state.tracks_memory && tile('memory', 'Memory', node, 'mib', node.memory, size),
    tile('gpu', 'GPUs', node, 'gpus', node.gpu, String,
      borrowed ? `A member's job can take back ${counted(borrowed, 'GPU')} from external jobs.` : ''),
  ] : []);
  show('cards', [...state.cards].sort((a, b) => a.number - b.number).map(gpuCard));

  const showsGpus = running.some(job => job.gpu);
  const rank = ranks[order.value] ?? ranks.size;
  byId('running').style.setProperty('--columns', showsGpus ? '3' : '2');
  fill('running', [...running].sort((a, b) => rank(b) - rank(a) || a.since - b.since), running.length,
    job => runningRow(job, showsGpus));
  fill('waiting', state.waiting, state.waiting_count, waitingRow);
  fill('cancelled', state.cancelled, state.cancelled.length, waitingRow);
  byId('losses').hidden = !state.cancelled.length;
}

async function poll() {
  try {
    const reply = await fetch('state.json', { signal: AbortSignal.timeout(10000) });
    if (!reply.ok) throw new Error(await reply.text());
    state = await reply.json();
    viewer = Number(reply.headers.get('Burro-Viewer'));
    clockOffset = Number(reply.headers.get('Burro-Time')) - Date.now() / 1000;
    serverAnswers = true;
  } catch {
    serverAnswers = false;
  }
  draw();
}

/** The address holds the reader's choices, so that they survive a reload. */
function choose() {
  const choices = new URLSearchParams({ filter: filter.value, order: order.value, open: [...expanded].join(' ') });
  history.replaceState(null, '', `#${choices}`);
  draw();
}

/** @type {(event: MouseEvent | KeyboardEvent) => void} */
function toggle(event) {
  const row = event.target instanceof Element ? event.target.closest('.row') : null;
  // The end of a drag that selects text is a click too.
  const isMeant = event instanceof KeyboardEvent ? ['Enter', ' '].includes(event.key) : !getSelection()?.toString();
  if (!row || !isMeant) return;
  event.preventDefault();
  if (!expanded.delete(row.id)) expanded.add(row.id);
  choose();
}

const choices = new URLSearchParams(location.hash.slice(1));
filter.value = choices.get('filter') ?? '';
order.value = choices.get('order') ?? 'size';
for (const id of choices.get('open')?.split(' ').filter(Boolean) ?? []) expanded.add(id);

filter.addEventListener('input', choose);
order.addEventListener('change', choose);
byId('running').addEventListener('click', toggle);
byId('running').addEventListener('keydown', toggle);
document.addEventListener('pointermove', showTip);
document.addEventListener('visibilitychange', () => document.hidden || poll());
setInterval(() => document.hidden || poll(), pollSeconds * 1000);
setInterval(drawAge, 1000);
poll();
