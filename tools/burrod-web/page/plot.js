// @ts-check
// Elements, units and plots. Text only ever enters the page as text nodes.

/**
 * @typedef {object} Trace Shares in percent; null is unknown.
 * @property {?number} now
 * @property {?number} overall The mean so far, or for memory the peak.
 * @property {number} start Unix time.
 * @property {number} step Seconds.
 * @property {string} plot Two hexadecimal digits a step; ff is a gap.
 */
/** @typedef {Node | string | false | null} Child */

/** @type {(tag: string, classes: string, ...children: Child[]) => HTMLElement} */
export function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  made.append(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return made;
}

/** @type {(id: string) => HTMLElement} */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(left: Child, right: Child) => HTMLElement} */
export const spread = (left, right) => element('div', 'spread', left, right || element('span', ''));

/** @type {(text: string) => HTMLElement} */
export const faint = text => element('span', 'faint clip', text);

/** @type {(value: ?number) => string} */
export const percent = value => (value === null ? '–' : `${value}%`);

/** Rounded down and in Slurm's units, so that --mem can take it. @type {(mib: number) => string} */
export const size = mib => (mib < 10240 && mib % 1024 ? `${Math.floor(mib)}M` : `${Math.floor(mib / 1024)}G`);

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** @type {(seconds: number) => string} */
export function span(seconds) {
  const minutes = Math.round(Math.max(seconds, 0) / 60);
  if (seconds < 60) return `${Math.max(Math.round(seconds), 0)} s`;
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 1440) return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ''}`;
  const hours = Math.round(minutes / 60);
  return `${Math.floor(hours / 24)} d${hours % 24 ? ` ${hours % 24} h` : ''}`;
}

/** @type {(time: number) => string} */
export const clock = time => new Date(time * 1000).toLocaleTimeString();

/** @type {(tag: string, attributes: Record<string, string>) => SVGElement} */
function shape(tag, attributes) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** The trace from its start until `now`, from 0 to 100%. @type {(trace: Trace, now: number) => Child} */
export function plot(trace, now) {
  const values = (trace.plot.match(/../g) ?? []).map(digits => (digits === 'ff' ? null : parseInt(digits, 16)));
  const length = Math.max(values.length, Math.floor((now - trace.start) / trace.step));
  if (!values.length) return null;
  let curve = '';
  let area = '';
  values.forEach((value, index) => {
    if (value === null) return;
    const y = 100 - Math.min(value, 100);
    const starts = (values[index - 1] ?? null) === null;
    const ends = (values[index + 1] ?? null) === null;
    const line = `L${index + 0.5} ${y}${ends ? `H${index + 1}` : ''}`;
    curve += (starts ? `M${index} ${y}` : '') + line;
    area += (starts ? `M${index} 100V${y}` : '') + line + (ends ? 'V100Z' : '');
  });
  const picture = shape('svg', {
    viewBox: `0 0 ${length} 100`, preserveAspectRatio: 'none', 'aria-hidden': 'true',
    'data-trace': `${trace.start} ${trace.step} ${length} ${trace.plot}`,
  });
  picture.append(
    shape('path', { class: 'grid', d: `M0 0H${length}M0 100H${length}` }),
    shape('path', { class: 'area', d: area }),
    shape('path', { class: 'curve', d: curve }));
  return element('div', 'plot', picture, spread(faint(`${span(now - trace.start)} ago`), faint('now')));
}

/** Tells the value under the pointer. @type {(event: PointerEvent) => void} */
export function showTip(event) {
  const tip = byId('tip');
  const picture = event.target instanceof Element ? event.target.closest('svg') : null;
  tip.hidden = !picture?.dataset.trace;
  if (!picture?.dataset.trace) return;
  const [start, step, length, digits] = picture.dataset.trace.split(' ');
  const box = picture.getBoundingClientRect();
  const index = Math.floor((event.clientX - box.left) / box.width * +length);
  const value = parseInt(digits.slice(2 * index, 2 * index + 2) || 'ff', 16);
  tip.textContent = `${percent(value === 255 ? null : value)} at ${clock(+start + index * +step)}`;
  tip.style.left = `${Math.min(Math.max(event.clientX, 80), innerWidth - 80)}px`;
  tip.style.top = `${event.clientY}px`;
}
