// Keeps a page current. It fetches the page anew and changes only what differs,
// so scroll, focus, a selection and half-typed text stay where they are.
"use strict";

const pollMillis = 5000;
const timeoutMillis = 12000;
// A hidden tab still shows its title.
const hiddenPollMillis = 60000;
// After this long without an answer, as when a laptop wakes, the page is out of date until it has a new one.
const overdueMillis = 3 * hiddenPollMillis;

const main = document.querySelector("main");
const lostBanner = document.getElementById("lost");
let answeredAt = Date.now();
let timer, request;

// keyOf says which node of the fresh page stands for the same thing as a node on show.
function keyOf(node) {
  const name = node.id || node.dataset?.key || node.getAttribute?.("name") || node.classList?.[0] || "";
  return `${node.nodeName} ${node.nodeName === "OPTION" ? node.value : name}`;
}

// patchText replaces only the stretch that differs, which leaves a selection around it alone.
function patchText(node, text) {
  const old = node.data;
  if (old === text) return;
  const shorter = Math.min(old.length, text.length);
  let head = 0, tail = 0;
  while (head < shorter && old[head] === text[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  node.replaceData(head, old.length - head - tail, text.slice(head, text.length - tail));
}

// patchAttributes leaves "open" to the reader, who folds and unfolds.
function patchAttributes(element, fresh) {
  for (const name of new Set([...element.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === element.getAttribute(name)) continue;
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}

// inUse says whether moving a node would take away the focus or the selection.
function inUse(node) {
  const selection = getSelection();
  return node.contains(document.activeElement) || (!selection.isCollapsed && selection.containsNode(node, true));
}

function follows(node, other) {
  const isSibling = node.parentNode === other?.parentNode;
  return isSibling && other.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
}

function patchChildren(parent, fresh) {
  const unused = Map.groupBy([...parent.childNodes].filter(node => !node.matches?.(".copy")), keyOf);
  const wanted = [...fresh.childNodes].map(child => {
    const match = unused.get(keyOf(child))?.shift();
    if (match) patch(match, child);
    return match ?? child;
  });
  for (const node of [...unused.values()].flat()) node.remove();

  let next = parent.firstChild;
  for (const node of wanted) {
    // A node in use stays put. Those that it passes over are moved behind it in their turn.
    if (node === next || (follows(node, next) && inUse(node))) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function patch(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) return patchText(node, fresh.data);
  patchAttributes(node, fresh);
  patchChildren(node, fresh);
}

// keepingScroll follows most of what is in view, and so not the one row that changes its place.
function keepingScroll(change) {
  const topOf = element => element.getBoundingClientRect().top;
  const inView = [...main.querySelectorAll("[data-key], [id], p")]
    .filter(element => element.checkVisibility() && topOf(element) >= 0 && topOf(element) < innerHeight);
  const before = new Map(inView.map(element => [element, topOf(element)]));
  const atTop = scrollY === 0;
  change();
  const shifts = inView.filter(element => element.isConnected).map(element => topOf(element) - before.get(element));
  if (!atTop) scrollBy(0, shifts.sort((a, b) => a - b)[shifts.length >> 1] ?? 0);
}

function assetsOf(page) {
  return [...page.querySelectorAll("head > link, head > script")].map(asset => asset.outerHTML).join();
}

// fetchPage returns null for anything but a live page: no answer, a proxy's error, or no diagnosis yet.
async function fetchPage(signal) {
  try {
    const response = await fetch(location.href, { signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return page.getElementById("lost") ? page : null;
  } catch {
    return null;
  }
}

function show(page) {
  lostBanner.hidden = Boolean(page);
  if (!page) {
    main.classList.add("stale");
    for (const claim of document.querySelectorAll("[data-past]")) {
      if (claim.textContent !== claim.dataset.past) claim.textContent = claim.dataset.past;
    }
  } else if (assetsOf(page) !== assetsOf(document)) {
    location.reload(); // another version, or another kind of page
  } else {
    answeredAt = Date.now();
    patch(document.querySelector("title"), page.querySelector("title"));
    patch(lostBanner.firstElementChild, page.getElementById("lost").firstElementChild);
    patch(main, page.querySelector("main"));
    document.dispatchEvent(new Event("refreshed"));
  }
}

async function refresh() {
  clearTimeout(timer);
  request?.abort();
  const own = (request = new AbortController());
  if (Date.now() - answeredAt > overdueMillis) keepingScroll(() => show(null));
  timer = setTimeout(() => own.abort(), timeoutMillis);
  const page = await fetchPage(own.signal);
  if (own !== request) return;
  clearTimeout(timer);
  timer = setTimeout(refresh, document.hidden ? hiddenPollMillis : pollMillis);
  keepingScroll(() => show(page));
}

timer = setTimeout(refresh, pollMillis);
document.addEventListener("visibilitychange", refresh);

// A page from the history comes back with its form as it was left, which describes the next page's rows.
addEventListener("pageshow", event => {
  if (event.persisted) document.forms[0]?.reset();
});
