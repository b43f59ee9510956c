// Choosing part of a photo, by sliders or by dragging.

import { byId } from "./dom.js";

const PREVIEW_SIDE = 900;
const CROP_SIDE = 1280; // ample for any model, and quick to encode

const preview = byId("preview");
const [zoom, panX, panY] = ["zoom", "pan-x", "pan-y"].map(byId);
let photo = null;

/** Start on a new ImageBitmap, or on none, and let go of the last. */
export function setPhoto(bitmap) {
  photo?.close();
  photo = bitmap;
  for (const slider of [zoom, panX, panY]) slider.value = slider.defaultValue;
  if (photo) update();
  else preview.width = 0;
}

/** The chosen part as a canvas, or null if it is the whole photo. */
export function crop() {
  return zoom.valueAsNumber > 1 ? drawOn(document.createElement("canvas"), CROP_SIDE) : null;
}

export function drawOn(canvas, longestSide = PREVIEW_SIDE) {
  const [width, height] = [photo.width / zoom.value, photo.height / zoom.value];
  const scale = Math.min(1, longestSide / Math.max(width, height));
  canvas.width = Math.max(1, Math.round(width * scale));
  canvas.height = Math.max(1, Math.round(height * scale));
  const left = ((photo.width - width) * panX.value) / 100;
  const top = ((photo.height - height) * panY.value) / 100;
  const context = canvas.getContext("2d");
  context.imageSmoothingQuality = "high";
  context.drawImage(photo, left, top, width, height, 0, 0, canvas.width, canvas.height);
  return canvas;
}

function update() {
  const zoomed = zoom.valueAsNumber > 1;
  byId("panning").hidden = !zoomed;
  preview.classList.toggle("zoomed", zoomed);
  // The preview keeps the whole photo's size on screen, so that the sliders don't jump.
  const scale = PREVIEW_SIDE / Math.max(photo.width, photo.height);
  preview.width = Math.max(1, photo.width * scale);
  preview.height = Math.max(1, photo.height * scale);
  const part = drawOn(document.createElement("canvas"));
  preview.getContext("2d").drawImage(part, 0, 0, preview.width, preview.height);
}

for (const slider of [zoom, panX, panY]) slider.addEventListener("input", update);

preview.addEventListener("pointerdown", (start) => {
  if (zoom.valueAsNumber === 1) return;
  const [x, y] = [panX.valueAsNumber, panY.valueAsNumber];
  const percent = 100 / (zoom.value - 1); // of the slider, for a drag across the whole preview
  preview.setPointerCapture(start.pointerId);
  preview.onpointermove = (now) => {
    panX.value = x - ((now.clientX - start.clientX) / preview.clientWidth) * percent;
    panY.value = y - ((now.clientY - start.clientY) / preview.clientHeight) * percent;
    update();
  };
});
preview.addEventListener("lostpointercapture", () => (preview.onpointermove = null));
