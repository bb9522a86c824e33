// @ts-check
import { byId, clock, counted, element, faint, percent, plot, size, span, spread } from './plot.js';

/**
 * @typedef {import('./plot.js').Trace} Trace
 * @typedef {import('./plot.js').Child} Child
 * @typedef {{cpus: number, mib: number, gpus: number}} Size
 * @typedef {{id: string, name: string, uid: number, user: string, partition: string, external: boolean,
 *   paused: boolean, size: Size, since: number, ends: number, card: string, wait: string}} Job
 * @typedef {Job & {cpu: Trace, memory: Trace, gpu: ?Trace}} RunningJob
 * @typedef {{number: number, model: string, used_mib: ?number, total_mib: ?number, celsius: ?number, watts: ?number,
 *   load: Trace, held: boolean, holder: ?Job}} Card
 * @typedef {{size: Size, held: Size, outage: string, cpu: Trace, memory: Trace, gpu: Trace}} Machine
 * @typedef {{time: number, queue_time: number, name: string, private: boolean, tracks_memory: boolean,
 *   reboot: ?number, node: ?Machine, cards: Card[], running: RunningJob[], waiting: Job[],
 *   waiting_count: number}} State
 */

const pollSeconds = 3;
const staleSeconds = 90;
const mostRows = 300;

/** @type {?State} */
let state = null;
let viewer = NaN;
let now = 0;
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

/** @type {(kind: string, title: string, all: number, held: number, use: Trace, unit: (n: number) => string) => Child} */
function tile(kind, title, all, held, use, unit) {
  return all > 0 && element('div', `panel ${kind}`,
    element('h3', '', title),
    element('p', 'big', unit(Math.max(all - held, 0)), element('span', 'faint', ` of ${unit(all)} free`)),
    meter(held / all * 100, use.now ?? 0),
    spread(faint(`${percent(Math.round(held / all * 100))} held by jobs`),
      use.now !== null && faint(`${percent(use.now)} in use`)),
    plot(use, state?.time ?? now));
}

/** @type {(card: Card) => Child} */
function gpuCard({ number, model, used_mib, total_mib, celsius, watts, load, held, holder }) {
  const sensors = [celsius !== null && `${celsius} °C`, watts !== null && `${watts} W`].filter(Boolean).join(' · ');
  return element('div', 'panel gpu',
    spread(element('h3', 'clip', `GPU ${number} `, faint(model)), element('span', 'figure', percent(load.now))),
    element('p', 'clip', holder ? `${holder.user} · job ${holder.id}` : held ? 'Held' : 'Free'),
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

/** @type {(job: RunningJob, showsGpus: boolean) => HTMLElement} */
function runningRow(job, showsGpus) {
  const limit = job.ends - now < 3e7 ? `At most ${span(job.ends - now)} left` : 'No time limit';
  const row = element('div', job.uid === viewer ? 'row mine' : 'row',
    jobHead(job, [span(now - job.since)], element('p', 'faint more', limit)),
    usage('cpu', job, job.cpu, counted(job.size.cpus, 'CPU')),
    usage('memory', job, job.memory, job.size.mib ? size(job.size.mib) : 'memory'),
    showsGpus && usage('gpu', job, job.gpu, counted(job.size.gpus, 'GPU')));
  Object.assign(row, { id: `job-${job.id}`, tabIndex: 0, role: 'button', ariaExpanded: `${expanded.has(job.id)}` });
  const toggle = () => { row.ariaExpanded = `${!expanded.delete(job.id) && !!expanded.add(job.id)}`; };
  row.addEventListener('click', toggle);
  row.addEventListener('keydown', event => event.key === 'Enter' && toggle());
  return row;
}

/** @type {(job: Job) => HTMLElement} */
function waitingRow(job) {
  const asks = [counted(job.size.cpus, 'CPU'), ...(job.size.gpus ? [counted(job.size.gpus, 'GPU')] : [])];
  const words = job.wait.replace(/^is /, '').replaceAll('`', '');
  return element('div', job.uid === viewer ? 'row mine' : 'row',
    jobHead(job, [...asks, span(now - job.since)]), element('p', '', words[0].toUpperCase() + words.slice(1)));
}

/** @type {(job: Job) => boolean} */
function matches(job) {
  const text = [job.id, job.name, job.user, job.partition].join(' ').toLowerCase();
  return filter.value.toLowerCase().split(/\s+/).every(word => text.includes(word));
}

/** @type {<T extends Job>(id: string, jobs: T[], count: number, row: (job: T) => HTMLElement) => void} */
function fill(id, jobs, count, row) {
  const found = jobs.filter(matches);
  const rows = found.slice(0, mostRows).map(row);
  const rest = (filter.value ? found.length : count) - rows.length;
  const last = rest > 0 ? `And ${rest} more.` : rows.length ? '' : count ? 'No job matches.' : `No job is ${id}.`;
  byId(`${id}-count`).textContent = `${count}`;
  byId(id).replaceChildren(...rows, ...(last ? [element('p', 'empty', last)] : []));
}

/** @type {(state: State) => (string | false)[]} */
function notices({ node, name, reboot, time, queue_time, running, private: isPrivate }) {
  return [
    !name && 'This host runs no jobs. Each node can serve a page of its own.',
    !!node?.outage && `${name} is ${node.outage}.`,
    reboot !== null && `The machine reboots in ${span(reboot - now)}, on ${new Date(reboot * 1000).toLocaleString()}.`,
    now - queue_time > staleSeconds && `Slurm last answered ${span(now - queue_time)} ago.`,
    time > 0 && now - time > staleSeconds && `The figures are ${span(now - time)} old: burrod node does not answer.`,
    isPrivate && (Number.isNaN(viewer)
      ? 'Jobs are private here. To see your own, open this page on the machine or through ssh -L.'
      : 'Jobs are private here, so you see only your own.'),
    running.length > 0 && running.every(job => job.memory.now === null && job.cpu.now === null && now - job.since > 60)
      && 'The jobs\' use is unknown: it is measured only where Slurm tracks jobs with cgroup v2.',
  ];
}

/** @type {(id: string, children: Child[]) => void} */
const show = (id, children) => byId(id).replaceChildren(...element('div', '', ...children).childNodes);

function draw() {
  if (!state) return;
  const { node, running } = state;
  const focused = document.activeElement?.id;
  byId('name').textContent = state.name || 'slurm-burro';
  document.title = `${state.name} · slurm-burro`;
  byId('tip').hidden = true;
  show('notices', notices(state).map(text => text && element('p', 'notice', text)));
  show('tiles', node ? [
    tile('cpu', 'CPUs', node.size.cpus, node.held.cpus, node.cpu, String),
    state.tracks_memory && tile('memory', 'Memory', node.size.mib, node.held.mib, node.memory, size),
    tile('gpu', 'GPUs', node.size.gpus, node.held.gpus, node.gpu, String),
  ] : []);
  show('cards', [...state.cards].sort((a, b) => a.number - b.number).map(gpuCard));

  const showsGpus = running.some(job => job.gpu);
  const rank = ranks[order.value];
  byId('running').style.setProperty('--columns', showsGpus ? '3' : '2');
  fill('running', [...running].sort((a, b) => rank(b) - rank(a) || a.since - b.since), running.length,
    job => runningRow(job, showsGpus));
  fill('waiting', state.waiting, state.waiting_count, waitingRow);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

async function poll() {
  const pulse = byId('pulse');
  try {
    const reply = await fetch('state.json', { signal: AbortSignal.timeout(10000) });
    if (!reply.ok) throw new Error(await reply.text());
    state = await reply.json();
    viewer = Number(reply.headers.get('Burro-Viewer'));
    now = Number(reply.headers.get('Burro-Time'));
    pulse.className = 'live';
    pulse.textContent = clock(now);
    // Drawing would take away what the user is about to copy.
    if (!getSelection()?.toString()) draw();
  } catch {
    pulse.className = '';
    pulse.textContent = state ? `No answer since ${clock(now)}` : 'No answer yet';
  }
}

filter.addEventListener('input', draw);
order.addEventListener('change', draw);
document.addEventListener('visibilitychange', () => document.hidden || poll());
setInterval(() => document.hidden || poll(), pollSeconds * 1000);
poll();
