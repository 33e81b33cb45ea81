// Keeps the reader's place and focus through filtering, folding, Back and reloading.
// A place is an element and its height on the screen.

const toolbar = document.querySelector(".toolbar");
const main = document.getElementById("top");
const landmarks = all(".finding, .fold > summary, #changes, .file");
const folds = all("details");
const focusStops = all("a, button, summary, [id]");
const initiallyOpen = folds.map((fold) => fold.open);
const topOf = (element) => element.getBoundingClientRect().top;
const placeOf = (element) => ({ index: landmarks.indexOf(element), top: topOf(element) });
const elementAt = (place) => landmarks[place.index] ?? main;

// The first landmark under the toolbar, or the page's top until the toolbar has stuck there.
function currentPlace() {
  if (!toolbar || topOf(toolbar) > 0) return placeOf(main);
  // The section of changes holds every file, so it counts only while its summary fills the screen.
  const reachesScreen = (element) =>
    element.id === "changes"
      ? topOf(element.querySelector(".files") ?? element) > innerHeight / 2
      : element.getBoundingClientRect().bottom > toolbar.offsetHeight + 1;
  const isOnScreen = (element) => element.checkVisibility() && reachesScreen(element);
  return placeOf(landmarks.find(isOnScreen) ?? main);
}

// A deferred file changes height as it nears the screen, which would push away what lies below it.
function settleAround(target) {
  const above = files.slice(0, files.indexOf(target.closest(".file")) + 1).filter((file) => !file.hidden);
  let file;
  do {
    file = above.pop();
    file?.querySelector(".deferred")?.classList.remove("deferred");
  } while (file && topOf(target) - topOf(file) < 3 * innerHeight);
}

// Opens the folds around the element, but not the one that it is or that it heads.
function unfoldAround(element) {
  const inner = element.matches("summary") ? element.parentNode : element;
  for (let fold = inner.parentNode.closest("details"); fold; fold = fold.parentNode.closest("details")) fold.open = true;
}

function returnTo(place, element = elementAt(place)) {
  unfoldAround(element);
  settleAround(element);
  scrollBy(0, topOf(element) - place.top);
}

// Side by side, two lines share a height. Keeping to the same one lets a second switch undo the first.
let lastRead;

// What the reader went to, while that is on screen, or else the first line under the toolbar.
function beingRead() {
  const isOnScreen = (element) => element?.checkVisibility() && topOf(element) >= toolbar.offsetHeight - 1 && topOf(element) < innerHeight;
  const first = elementAt(currentPlace());
  const rows = first.matches(".file") ? all(".run > :not(.twin)", first) : [];
  lastRead = [...all(".wanted, .run > :target"), home && elementAt(home), lastRead, first, ...rows].find(isOnScreen);
  return lastRead ?? first;
}

// Holds the element at its height through a change of layout. If the change folds it away, its heading stands in.
function keepInPlace(element, change) {
  const place = placeOf(element);
  change();
  const closed = all("details:not([open])").find((fold) => fold.contains(element));
  if (closed) place.top = Math.max(place.top, toolbar.offsetHeight);
  returnTo(place, closed?.firstElementChild ?? element);
}

// Tab then goes on from the element, even if it is no control.
function focusOn(element) {
  const stop = element.matches("details") ? element.firstElementChild : element;
  if (stop.tabIndex < 0) {
    // With -1, Chromium's Tab goes back to the first link of the enclosing fold when none follows in it.
    stop.tabIndex = 0;
    stop.addEventListener("blur", () => stop.removeAttribute("tabindex"), { once: true });
  }
  stop.focus({ preventScroll: true });
}

function scrollToSettled(target) {
  unfoldAround(target);
  settleAround(target);
  target.scrollIntoView();
}

// `home` is where the reader last chose to be. It outlasts a filter that hides it, until they move on from `landed`.
let home, landed;

function chooseHome(element) {
  home = placeOf(element.closest(".finding, .file") ?? elementAt(currentPlace()));
  landed = currentPlace();
}

function filterInPlace() {
  const here = currentPlace();
  if (here.index !== landed?.index || Math.abs(here.top - landed.top) > 2) home = here;
  const row = applyFilter();
  const element = elementAt(home);
  if (row) {
    scrollToSettled(row);
    chooseHome(row);
  } else if (element.closest("[hidden]")) {
    const lists = element.matches(".file") ? [files, findings] : [findings, files];
    // From the top, since a stuck toolbar counts as in view already.
    scrollTo(0, 0);
    scrollToSettled(lists.flat().find((each) => !each.hidden)?.closest(".rule, .file") ?? toolbar);
  } else if (element.id === "changes" && home.top < 0 && filter.value) {
    // The filter has hidden the summary that was being read.
    scrollToSettled(element);
  } else {
    returnTo(home);
  }
  landed = currentPlace();
}

// A link's target may be folded away or filtered out.
function reveal(hash) {
  const target = hash && document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    filter.value = "";
    applyFilter();
  }
  if (target.matches("details")) target.open = true;
  scrollToSettled(target);
  focusOn(target);
  chooseHome(target);
}

// Each entry of the browser's history holds the view as the reader left it.
let pendingSave;

function saveView() {
  clearTimeout(pendingSave);
  const toggled = folds.flatMap((fold, index) => (fold.open === initiallyOpen[index] ? [] : [index]));
  const { theme, layout } = chosen;
  const focus = focusStops.findLastIndex((stop) => stop.contains(document.activeElement));
  history.replaceState({ query: filter?.value ?? "", toggled, place: currentPlace(), focus, theme, layout }, "");
}

// Browsers limit how often the history may be written.
function saveViewSoon() {
  clearTimeout(pendingSave);
  pendingSave = setTimeout(saveView, 300);
}

function restoreView(view) {
  clearTimeout(pendingSave);
  if (!view) return reveal(location.hash);
  if (filter) {
    filter.value = view.query;
    applyFilter();
  }
  const toggled = new Set(view.toggled);
  folds.forEach((fold, index) => (fold.open = initiallyOpen[index] !== toggled.has(index)));
  returnTo(view.place);
  focusOn(focusStops[view.focus] ?? elementAt(view.place));
  landed = null;
}
