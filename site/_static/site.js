"use strict";

const SCROLLING = ".picture .frame, .table-wrapper, .math-wrapper, .output.text_html, article pre";
const LONGEST_PHRASE = 60; // characters

// Search lists these parts of the site in this order, and any other page after them.
const SEARCH_ORDER = ["docs/", "api", "notebooks/"];

// Show a picture over the page at its full size, with a button to fit it to the screen.
function enlarge(picture) {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.style.cssText = picture.style.cssText;
  dialog.innerHTML = `<form method="dialog">
    <button type="button">Fit the screen</button> <button autofocus>Close</button></form>`;
  const { src, alt } = picture.querySelector("img");
  dialog.append(Object.assign(new Image(), { src, alt }));
  dialog.querySelector("button").addEventListener("click", ({ target }) => {
    target.textContent = dialog.classList.toggle("fitted") ? "Full size" : "Fit the screen";
  });
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

// Say so above a box whenever part of it is out of sight, and let the keyboard scroll it.
function addCue(box) {
  const cue = Object.assign(document.createElement("span"), { className: "cue", hidden: true });
  box.before(cue);
  const observer = new ResizeObserver(() =>
    requestAnimationFrame(() => {
      cue.hidden = box.scrollWidth <= box.clientWidth + 1;
      cue.textContent = cue.hidden ? "" : "Scroll sideways for the rest →";
      box.tabIndex = cue.hidden ? -1 : 0;
    }),
  );
  observer.observe(box);
  // An equation grows when it is typeset, and again when its fonts arrive.
  const again = () => {
    observer.unobserve(box);
    observer.observe(box);
  };
  window.addEventListener("load", () => window.MathJax?.startup?.promise.then(again));
  document.fonts.addEventListener("loadingdone", again);
}

// A phone shows a table of sentences a row at a time, with each cell under its column's name.
function labelCells(table) {
  const names = [...table.querySelectorAll("thead th")].map((name) => name.textContent);
  const rows = [...table.querySelectorAll("tbody tr")].map((row) => [...row.cells]);
  const isProse = rows.flat().some((cell) => cell.textContent.length > LONGEST_PHRASE);
  if (!isProse || rows.some((cells) => cells.length != names.length)) return;
  table.classList.add("prose");
  for (const cells of rows) cells.forEach((cell, column) => (cell.dataset.name = names[column]));
}

function searchScore([page, , , , score]) {
  const place = SEARCH_ORDER.findIndex((start) => page.startsWith(start));
  return score + (place < 0 ? 0 : 1000 * (SEARCH_ORDER.length - place));
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("article table").forEach(labelCells);
  document.querySelectorAll(SCROLLING).forEach(addCue);
  for (const link of document.querySelectorAll(".picture a.enlarge")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      enlarge(link.closest(".picture"));
    });
  }
  if (window.Scorer) Scorer.score = searchScore;
});
