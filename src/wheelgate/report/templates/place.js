// Keeps the reader's place through filtering, Back and reloading. A place is an element and its height on the screen.

const toolbar = document.querySelector(".toolbar");
const main = document.getElementById("top");
const landmarks = all(".finding, .fold > summary, #changes, .file");
const folds = all("details");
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

function returnTo(place) {
  const element = elementAt(place);
  unfoldAround(element);
  settleAround(element);
  scrollBy(0, topOf(element) - place.top);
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
    scrollToSettled(lists.flat().find((each) => !each.hidden)?.closest(".rule, .file") ?? main);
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
  chooseHome(target);
}

// Each entry of the browser's history holds the view as the reader left it.
let pendingSave;

function saveView() {
  clearTimeout(pendingSave);
  const toggled = folds.flatMap((fold, index) => (fold.open === initiallyOpen[index] ? [] : [index]));
  const { theme, layout } = chosen;
  history.replaceState({ query: filter?.value ?? "", toggled, place: currentPlace(), theme, layout }, "");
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
  landed = null;
}
