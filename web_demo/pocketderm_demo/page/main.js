// The flow: warning signs, a photo, the result.

import { advise } from "./advice.js";
import * as checker from "./checker.js";
import * as cropper from "./cropper.js";
import { byId, element, fill } from "./dom.js";
import { showResult } from "./result.js";

const advice = await (await fetch("advice.json")).json();

// The questions must work at once, and even if the model never loads.
const ready = checker.start((status) => (byId("status").textContent = status));
let description = null;
let chosen = null; // { file, bitmap }; no bitmap if only the server can decode the file
let attempt = 0; // work that ends after the person has moved on is dropped

const signIds = () => [...byId("signs").querySelectorAll(":checked")].map((box) => box.value);
const tell = (result) => advise(advice, signIds(), result, description);

function show(step) {
  attempt += 1;
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== step;
  byId("busy").textContent = "";
  scrollTo(0, 0);
  byId(step).querySelector("h1").focus({ preventScroll: true });
}

/** Go to a step that shows no photo, and forget the last one. */
function go(step) {
  chosen = null;
  cropper.setPhoto(null);
  byId("shown").width = 0;
  byId("chooser").hidden = false;
  byId("cropper").hidden = byId("error").hidden = true;
  const told = tell(null);
  byId("reminder").hidden = told.level === "routine";
  byId("reminder").className = `card ${told.level}`;
  byId("reminder").replaceChildren(element("strong", `${told.title}. `), told.paragraphs.join(" "));
  show(step);
}

/** Run a slow task, and hand on its value unless the person has moved on. */
async function whileBusy(message, task, then) {
  const mine = ++attempt;
  byId("busy").textContent = message;
  try {
    const value = await task();
    if (mine === attempt) then(value);
  } catch (error) {
    if (mine !== attempt) return;
    const name = chosen.file.name;
    go("photo");
    byId("error").hidden = false;
    byId("error").textContent = `${name} couldn't be checked: ${error.message}. Nothing is ruled out.`;
  }
}

function choose(file) {
  if (!file) return;
  go("photo");
  chosen = { file };
  whileBusy("Opening the photo…", () => checker.open(file), (bitmap) => {
    chosen.bitmap = bitmap;
    if (!bitmap) return check();
    cropper.setPhoto(bitmap);
    byId("chooser").hidden = true;
    byId("cropper").hidden = false;
    byId("busy").textContent = "Photo added.";
    byId("check").focus({ preventScroll: true });
  });
}

function check() {
  const photo = { ...chosen, crop: chosen.bitmap && cropper.crop() };
  whileBusy("Checking…", () => ready.then(() => checker.check(photo)), (result) => {
    if (photo.bitmap) cropper.drawOn(byId("shown"));
    showResult(advice, tell(result), result, Boolean(photo.bitmap));
    show("result");
  });
}

for (const sign of advice.signs) {
  const box = Object.assign(element("input"), { type: "checkbox", value: sign.id });
  const label = Object.assign(element("label", box, element("span", sign.text)), { className: "choice" });
  byId(`signs-${sign.level}`).append(label);
}
fill("tips", "li", advice.tips);
fill("always", "li", advice.always);
document.querySelector(".disclaimer").textContent = advice.disclaimer;
byId("basis").textContent = advice.basis;

byId("signs").addEventListener("change", () => {
  byId("continue").textContent = signIds().length ? "See what to do" : "None of these apply";
});
byId("continue").addEventListener("click", () => {
  if (!signIds().length) return go("photo");
  showResult(advice, tell(null), null, false);
  go("result");
});
for (const button of document.querySelectorAll("[data-go]")) {
  button.addEventListener("click", () => go(button.dataset.go));
}
for (const [button, input] of [["take", "camera"], ["pick", "files"]]) {
  byId(button).addEventListener("click", () => byId(input).click());
  byId(input).addEventListener("change", ({ target }) => {
    choose(target.files[0]);
    target.value = ""; // so that the same file can be chosen again
  });
}
byId("check").addEventListener("click", check);
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if (byId("signs").hidden) choose(event.dataTransfer.files[0]); // the questions come first
});
byId("signs").hidden = false;

try {
  description = await ready;
  for (const line of document.querySelectorAll(".expects")) {
    line.textContent = `This model expects ${description.expects}.`;
  }
  byId("terms").textContent = `Model “${description.name}”. ${description.terms}`;
} catch (error) {
  byId("status").textContent = `Photos can't be checked: ${error.message}.`;
}
