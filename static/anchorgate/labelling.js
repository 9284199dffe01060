// The labelling page. It keeps the next cases ready, so a score shows the next one without waiting for the server.
// `on` and `toast` come from app.js, which also presses the button whose `data-key` is typed.
"use strict";

const RENEW_MS = 20_000;
const RETRY_MS = 3_000;
// After this long without a sign of life, the person's cases are left to lapse for someone else.
const IDLE_MS = 10 * 60_000;

const $ = (id) => document.getElementById(id);
const finish = $("finish");
const number = $("number");
const buttons = [...document.querySelectorAll("[data-score]")];

const texts = new Map();
let desk = null; // The server's last answer.
let unsent = []; // Answers that it has not confirmed.
let lookingBackAt = null; // The id of a scored case on the screen.
let shownId = null;
let retrySkipped = false;
let isSending = false;
let isFinishing = false;
let lastActive = Date.now();
let timer;

// The server's cards, with the unsent answers applied.
function cards() {
  const answers = new Map(unsent.map(({ itemId, score }) => [itemId, score]));
  const kept = desk.cards.filter(({ id }) => answers.get(id) !== null);
  return kept.map((card) => ({ ...card, score: answers.get(card.id) ?? card.score }));
}

const scored = () => cards().filter(({ score }) => score !== null);
const current = () => cards().find(({ id }) => id === lookingBackAt) ?? cards().find(({ score }) => score === null);
const wordFor = (score) => buttons.find((button) => Number(button.dataset.score) === score)?.dataset.label ?? score;
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function show() {
  const card = current();
  const isOver = !card && !unsent.length && !retrySkipped;
  $("case").hidden = !card;
  $("waiting").hidden = Boolean(card) || isOver;
  $("end").hidden = !isOver;
  $("hand-in").disabled = !isOver;
  $("scores").inert = !card;
  if (card && card.id !== shownId) showCase(card);
  shownId = card?.id;
  for (const button of buttons) button.ariaPressed = Number(button.dataset.score) === card?.score;
  $("back").disabled = !previous();
  $("forward").disabled = !card;
  $("forward").firstChild.textContent = card && card.score !== null ? "Next" : "Skip";
  showProgress();
  showTrail(card);
  if (isOver) showEnd();
}

function showCase(card) {
  $("case").querySelectorAll("[data-text]").forEach((section, index) => {
    const text = texts.get(card.id)[index];
    section.lastChild.textContent = text;
    section.hidden = !text && !section.matches(".answer");
  });
  scrollTo(0, 0);
  // Two answers to one question can look alike, so a new case must be seen to arrive.
  if (!matchMedia("(prefers-reduced-motion)").matches) $("case").animate({ opacity: [0.4, 1] }, 120);
  if (!number) return;
  number.value = card.score ?? "";
  number.focus({ preventScroll: true });
  number.select();
}

function showProgress() {
  const done = Math.min(desk.total, desk.done + scored().length - desk.cards.filter((card) => card.score !== null).length);
  Object.assign($("progress"), { max: desk.total, value: done });
  $("count").textContent = `${done.toLocaleString("en")} of ${desk.total.toLocaleString("en")}`;
}

function showTrail(card) {
  const given = scored();
  const trail = $("trail");
  // Buttons are reused, so that one with the focus keeps it.
  while (trail.children.length > given.length) trail.lastChild.remove();
  given.forEach(({ id, score }, index) => {
    const button = trail.children[index] ?? trail.appendChild(document.createElement("button"));
    Object.assign(button, { className: "button small", textContent: wordFor(score), ariaPressed: id === card?.id });
    button.dataset.item = id;
  });
}

function showEnd() {
  const left = desk.total - desk.done;
  const rest = left ? `${plural(left, "more label")} must come from skipped cases or other people.` : "Every case has its labels.";
  $("end-note").textContent = `${rest} ${desk.scored ? "Finish to make your scores final, or go back to change one." : ""}`;
  $("retry").hidden = !desk.skipped;
  $("retry").textContent = `Show the ${plural(desk.skipped, "case")} you skipped`;
}

function previous() {
  const given = scored();
  const at = given.findIndex(({ id }) => id === lookingBackAt);
  return at < 0 ? given.at(-1) : given[at - 1];
}

function lookAt(card) {
  lookingBackAt = card?.id;
  show();
}

function answer(score) {
  const card = desk && current();
  if (!card) return;
  unsent.push({ itemId: card.id, score });
  $("said").textContent = score === null ? "Skipped." : `Scored ${wordFor(score)}.`;
  lookAt(null);
  send();
}

function warn(message) {
  $("trouble").hidden = !message;
  $("trouble").querySelector("span").textContent = message;
}

// One request at a time, so that answers arrive in the order in which they were given.
async function send() {
  if (isSending) return;
  clearTimeout(timer);
  isSending = true;
  const [answers, wasRetrying] = [unsent.slice(0, 100), retrySkipped];
  try {
    const next = await visit({ answers, retrySkipped, shown: [...texts.keys()] });
    unsent = unsent.slice(answers.length);
    if (wasRetrying) retrySkipped = false;
    accept(next);
  } catch (error) {
    warn(`${unsent.length ? `Not saved yet: ${plural(unsent.length, "answer")}. ` : ""}${error.message}`);
    timer = setTimeout(send, RETRY_MS);
    return;
  } finally {
    isSending = false;
  }
  if (unsent.length || retrySkipped) send();
  else if (isFinishing) finish.submit();
  else timer = setTimeout(renew, current() || desk.done === desk.total ? RENEW_MS : RETRY_MS);
}

async function visit(request) {
  const body = new URLSearchParams(new FormData(finish));
  body.set("visit", JSON.stringify({ scoreScale: JSON.parse(finish.dataset.scoreScale), ...request }));
  const response = await fetch(location.pathname, { method: "POST", body, signal: AbortSignal.timeout(15_000) }).catch(() => {
    throw new Error("The server cannot be reached. This page keeps trying.");
  });
  if (response.redirected) throw new Error("You are signed out. Reload the page to sign in.");
  if (response.ok) return response.json();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  throw new Error(page.querySelector("[data-error-message]")?.textContent ?? `The server answered ${response.status}.`);
}

function accept(next) {
  const ids = new Set(next.cards.map(({ id }) => id));
  for (const card of next.cards) if (card.texts) texts.set(card.id, card.texts);
  for (const id of texts.keys()) if (!ids.has(id)) texts.delete(id);
  if (shownId && !ids.has(shownId)) toast("That case needs nothing more from you. This is the next one.", 6);
  for (const refusal of next.refusals) toast(refusal, 10);
  desk = next;
  warn("");
  show();
}

function renew() {
  if (Date.now() - lastActive < IDLE_MS) send();
}

function wake() {
  const wasIdle = Date.now() - lastActive >= IDLE_MS;
  lastActive = Date.now();
  if (wasIdle) send();
}

// A clicked button gives up the focus, or Space would press it again for the next case where it was meant to scroll.
on("click", ".desk-controls button", (button, event) => event.detail && !number && button.blur());
// The second click of a double click would land on the next case.
on("click", "[data-score]", (button, event) => event.detail > 1 || answer(Number(button.dataset.score)));
on("click", "#back", () => lookAt(previous()));
on("click", "[data-item]", (button) => lookAt({ id: button.dataset.item }));
on("click", "#forward", (_, event) => {
  const given = scored();
  const at = given.findIndex(({ id }) => id === lookingBackAt);
  if (at >= 0) lookAt(given[at + 1]);
  else if (event.detail <= 1) answer(null);
});
on("click", "#retry", () => {
  retrySkipped = true;
  show();
  send();
});
on("submit", "#typed", (_, event) => {
  event.preventDefault();
  answer(number.valueAsNumber);
});
on("keydown", "#number", (_, event) => {
  const button = { ArrowLeft: $("back"), ArrowRight: $("forward") }[event.key];
  const isUntouched = number.value === String(current()?.score ?? "");
  if (!button || !isUntouched || event.repeat) return;
  event.preventDefault();
  button.click();
});
// A held Enter must not run on from one case to the next.
on("keydown", "main", (_, event) => event.repeat && ["Enter", " "].includes(event.key) && event.target.matches("button, input") && event.preventDefault());

finish.addEventListener("submit", (event) => {
  event.preventDefault();
  isFinishing = true;
  send();
});
for (const type of ["keydown", "pointermove", "pointerdown", "scroll", "focus"]) addEventListener(type, wake);
addEventListener("beforeunload", (event) => unsent.length && event.preventDefault());
// The browser may bring this page back from its memory after "Finish".
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

send();
