// @ts-check
// Brings the page up to date by changing only what differs, so that a selection, the focus and a click survive.

/** @type {(old: Element, fresh: Element) => void} */
function patchAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The Content-Security-Policy forbids the attribute, but not the property.
    if (name === 'style') /** @type {HTMLElement} */ (old).style.cssText = value;
    else old.setAttribute(name, value);
  }
}

/** @type {(node: Node) => string} */
const idOf = node => (node instanceof Element ? node.id : '');

/** Gives `parent` these children. One with an id is matched by it, and any other by its place.
 * @type {(parent: Node, children: Node[]) => void} */
export function patch(parent, children) {
  const wanted = new Set(children.map(idOf));
  /** @type {Map<string, ChildNode>} */
  const known = new Map();
  for (const old of [...parent.childNodes]) {
    if (idOf(old) && !wanted.has(idOf(old))) old.remove();
    else known.set(idOf(old), old);
  }
  let next = parent.firstChild;
  for (const fresh of children) {
    const old = idOf(fresh) ? known.get(idOf(fresh)) : next && !idOf(next) ? next : null;
    if (!old || old.nodeName !== fresh.nodeName) {
      parent.insertBefore(fresh, next);
      continue;
    }
    if (old === next) next = old.nextSibling;
    else parent.insertBefore(old, next);
    if (old instanceof Element && fresh instanceof Element) {
      patchAttributes(old, fresh);
      patch(old, [...fresh.childNodes]);
    } else if (old.nodeValue !== fresh.nodeValue) {
      old.nodeValue = fresh.nodeValue;
    }
  }
  while (next) {
    const surplus = next;
    next = surplus.nextSibling;
    surplus.remove();
  }
}
