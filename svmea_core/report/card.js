"use strict";
// Each section holds its card as `svmea card --json` gives it, and is added up by that rule.
const form = document.querySelector("form");
const signed = (number) => String(number).replace("-", "−");

// A field's value is null if missing, and undefined if it cannot be read.
function read(field, attribute) {
  if (attribute.categories) {
    if (field.value === "other") return { value: NaN, flag: "Few or none of the study's patients had this." };
    return { value: field.value ? field.value.slice(1) : null };
  }
  const text = field.value.trim().replace("−", "-");
  if (!text) return { value: null };
  if (/^-?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return { flag: `Write ${text.replace(",", "")} or ${text.replace(",", ".")}.` };
  }
  if (!/^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text)) return { flag: "Write a number only." };
  const value = Number(text.replace(",", "."));
  if (attribute.missing_codes.includes(value)) return { value: null, flag: "This counts as missing." };
  const [low, high] = attribute.range || [-Infinity, Infinity];
  const odd = value < low || value > high;
  return { value, odd, flag: odd ? "Out of range. Check the value and its unit." : "" };
}

function readAll(section, card) {
  const entries = new Map();
  section.querySelectorAll(".test").forEach((test, index) => {
    const field = test.querySelector("[name]");
    const entry = read(field, card.attributes[index]);
    test.querySelector(".flag").textContent = entry.flag || "";
    field.ariaInvalid = entry.odd || entry.value === undefined ? "true" : null;
    entries.set(card.attributes[index].name, entry);
  });
  return entries;
}

// The totals, with the cells that went into them marked.
function addUp(section, card, entries, marking) {
  const totals = [...card.start];
  section.querySelectorAll(".line").forEach((row, index) => {
    const line = card.lines[index];
    const { value } = entries.get(line.attribute);
    const missing = value === null;
    const met = !missing && ("is" in line ? value === line.is : value >= line.from);
    const points = missing ? line.if_missing : line.points;
    card.columns.forEach((name, column) => {
      if (met || missing) totals[column] += card.cutoff === null ? points[name] : points;
      row.cells[column + 1].classList.toggle("met", marking && met);
    });
    row.cells[0].classList.toggle("met", marking && met);
    row.cells[totals.length + 1].classList.toggle("met", marking && missing);
  });
  return totals;
}

function bandOf(card, totals) {
  const holds = (band, total) => (band.from ?? total) <= total && total <= (band.to ?? total);
  if (card.cutoff !== null) return card.bands.findIndex((band) => holds(band, totals[0]));
  const [first, second = first] = [...totals].sort((a, b) => b - a);
  const leader = card.columns[totals.indexOf(first)];
  return card.bands.findIndex((band) => band.prediction === leader && holds(band, first - second));
}

// Shows one card's answer, unless `settled` says why not. Returns whether it decides the patient.
function update(section, settled) {
  const card = JSON.parse(section.querySelector("script").textContent);
  const entries = readAll(section, card);
  const count = (test) => [...entries.values()].filter(test).length;
  const missing = count((entry) => entry.value === null);
  const withheld =
    settled ||
    (count((entry) => entry.value === undefined) && "Correct the marked value.") ||
    (missing && missing === entries.size && "Enter the patient's values.");
  const totals = addUp(section, card, entries, !withheld);
  const band = withheld ? -1 : bandOf(card, totals);
  const rows = section.querySelector(".bands").tBodies[0].rows;
  [...rows].forEach((row, index) => row.classList.toggle("met", index === band));
  section.querySelectorAll(".total").forEach((cell, column) => {
    cell.textContent = withheld ? " " : signed(totals[column]);
  });
  const [answer, detail] = section.querySelector("output").children;
  section.querySelector(".result").hidden = false;
  if (withheld) {
    [answer.textContent, detail.textContent] = ["", withheld];
    return false;
  }
  const total = Math.max(...totals);
  const [, said, risk] = [...rows[band].cells].map((cell) => cell.textContent);
  answer.textContent = `${signed(total)} point${Math.abs(total) === 1 ? "" : "s"}: ${said}`;
  detail.textContent = [
    `${section.querySelector(".bands th:last-child").textContent}: ${risk}.`,
    missing ? `${missing} of ${entries.size} values missing.` : "",
    count((entry) => entry.odd) ? "A value is out of range." : "",
  ].join(" ").trim();
  return card.bands[band].decides;
}

function updateAll() {
  let settled = "";
  document.querySelectorAll("section").forEach((section, index) => {
    if (update(section, settled)) settled = `Not needed: stage ${index + 1} has decided.`;
  });
}

form.addEventListener("input", ({ target }) => {
  // A test that several stages use is typed once.
  for (const field of form.querySelectorAll("[name]")) {
    if (field !== target && field.name === target.name) field.value = target.value;
  }
  updateAll();
});
form.addEventListener("reset", () => setTimeout(updateAll));
form.addEventListener("submit", (event) => event.preventDefault());
updateAll();
