// Showing the advice, and what the model made of the photo.

import { byId, element, fill } from "./dom.js";

const TINT = [0, 200, 255]; // a colour that skin never has, so it can't be taken for redness
const MAX_OPACITY = 0.6;

/** `told` comes from `advise`. `result` is null when there is no photo. */
export function showResult(advice, told, result, hasPicture) {
  const retakeOnly = result?.verdict === "retake" && told.level === "routine";
  const verdict = advice.verdicts[result?.verdict];
  byId("next").className = `card ${told.level}`;
  byId("next-title").textContent = retakeOnly ? verdict.title : told.title;
  fill("next-text", "p", retakeOnly ? [verdict.otherwise] : told.paragraphs);
  fill("reasons", "li", told.reasons);
  byId("reasons").hidden = !told.reasons.length;
  byId("again").textContent = result ? "Check another photo" : "Check a photo as well";
  byId("again").classList.toggle("primary", told.level === "routine");

  byId("finding").hidden = !result;
  if (!result) return;
  byId("finding").dataset.verdict = result.verdict;
  byId("verdict-title").textContent = retakeOnly ? verdict.tips_title : verdict.title;
  byId("verdict-text").textContent = verdict.text;
  byId("details").replaceChildren(
    ...told.candidates.map(({ name, text }) => element("li", element("strong", name), text ?? "")),
    ...result.problems.map((problem) => element("li", advice.problems[problem])),
  );
  byId("figure").hidden = !hasPicture;
  // With no candidates, the map would show the evidence for a guess that was rejected.
  byId("heatmap-choice").hidden = !hasPicture || !result.candidates.length;
  byId("heatmap-switch").checked = false;
  byId("heatmap").hidden = true;
  drawHeatmap(result.heatmap);
}

/** One pixel a cell: the browser smooths it as it stretches it over the photo. */
function drawHeatmap(cells) {
  const canvas = byId("heatmap");
  canvas.width = canvas.height = Math.sqrt(cells.length);
  const rgba = [...cells].flatMap((cell) => [...TINT, cell * MAX_OPACITY * 255]);
  canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(rgba), canvas.width), 0, 0);
}

byId("heatmap-switch").addEventListener("change", (event) => {
  byId("heatmap").hidden = !event.target.checked;
});
