// A result as a card. Names and labels only ever become text nodes.
import { WORDS } from "./words.js";

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null));
  return made;
}

export function card(result, model, language) {
  const words = WORDS[language];
  if (result.count) return trayCard(result, model, language);
  const label = model.labels.find((each) => each.name === result.label);
  const isSample = "photos" in result;
  // Rounded down, so that nothing short of certainty reads as 100%.
  const detail = label
    ? words.confidence(`${Math.floor(100 * result.confidence)}%`)
    : (words.advice[result.reason] ?? words.advice[result.outcome]);
  return element(
    "article",
    { className: `${label ? "recognised" : "refused"} ${isSample ? "wide" : ""}` },
    element("small", {}, isSample ? words.sampleOf(result.photos.length) : result.photo),
    element("h2", {}, label ? label[language] : words[result.outcome]),
    element("p", {}, detail),
    result.outcome === "error" ? element("small", {}, result.reason) : null,
    result.picture ? element("img", { src: result.picture, alt: words.heatMap }) : null,
    isSample
      ? element("div", { className: "photos" }, ...result.photos.map((each) => card(each, model, language)))
      : null,
  );
}

function trayCard(result, model, language) {
  const words = WORDS[language];
  const percent = (share) => (share === null ? "–" : `${(100 * share).toFixed(1)}%`);
  const row = (mark, colour, name, count) => {
    const badge = element("span", { className: "mark" }, mark);
    badge.style.background = colour;
    return element("tr", {}, element("td", {}, badge, " ", name), element("td", {}, count));
  };
  const rows = model.labels.map((label, index) =>
    row(index + 1, label.colour, label[language], result.counts[label.name]),
  );
  const { unsound } = result;
  return element(
    "article",
    { className: "wide" },
    element("small", {}, result.photo),
    element("h2", {}, words.kernels(result.count)),
    element("table", {}, ...rows, row("?", "", words.noAnswer, result.unanswered)),
    unsound ? element("p", {}, words.unsound(...[unsound.share, ...unsound.interval].map(percent))) : null,
    result.kernels.some(({ reason }) => reason === "size unknown") ? element("p", {}, words.sizeUnknown) : null,
    element("img", { src: result.picture, alt: words.markedTray }),
  );
}
