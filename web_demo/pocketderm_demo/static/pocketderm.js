// A pocketderm host for browsers. It needs only the litert folder beside it.
//
//   import { load } from "./pocketderm.js";
//   const model = await load("model.tflite");
//   const { verdict, label, candidates } = await model.predict(file);

import { Tensor, getGlobalLiteRtPromise, loadAndCompile, loadLiteRt } from "./litert/index.js";

export class PhotoError extends Error {
  name = "PhotoError";
}
export class ModelError extends Error {
  name = "ModelError";
}

const FORMAT_VERSION = 1;
const VERDICTS = ["match", "uncertain", "unknown", "retake"];
const PROBLEMS = ["too_dark", "too_bright", "blurred"];
const BACKGROUND = "rgb(128 128 128)";
const HEADROOM = 1.5;
const MAX_BYTES = 200 * 2 ** 20;

/** Load a .tflite file from its URL or its bytes. Rejects with a ModelError. */
export async function load(source) {
  const bytes = typeof source === "string" || source instanceof URL ? await download(source) : new Uint8Array(source);
  const description = await readDescription(bytes);
  let network;
  try {
    const engine = new URL("litert/litert_wasm_compat_internal.js", import.meta.url);
    await (getGlobalLiteRtPromise() ?? loadLiteRt(engine.href));
    network = await loadAndCompile(bytes, { accelerator: "wasm" });
  } catch (cause) {
    throw new ModelError(`the engine can't start (${cause.message ?? "a file in litert is missing"})`, { cause });
  }
  const side = description.input_size;

  /** Answer for a File or Blob, an ImageBitmap or a canvas. Rejects with a PhotoError. */
  async function predict(photo) {
    const picture = photo instanceof Blob ? await decode(photo) : photo;
    const shortSide = Math.min(picture.width, picture.height);
    const input = new Tensor(toPixels(picture, side), [1, side, side, 3]);
    if (picture !== photo) picture.close();
    const tensors = await network.run({ pixels: input }).finally(() => input.delete());
    const outputs = {};
    for (const [name, tensor] of Object.entries(tensors)) {
      outputs[name] = Array.from(await tensor.data());
      tensor.delete();
    }
    return nameOutputs(outputs, description, shortSide);
  }

  return { description, labels: description.labels, inputSize: side, predict };
}

async function download(url) {
  const response = await fetch(url).catch(() => null);
  if (!response?.ok) throw new ModelError(`${url} can't be fetched`);
  return new Uint8Array(await response.arrayBuffer());
}

async function readDescription(bytes) {
  const text = new TextDecoder("latin1").decode(bytes); // a character for each byte
  const version = /\{"pocketderm_format":(\d+),/.exec(text);
  if (!version) throw new ModelError("not a pocketderm model: it holds no description");
  if (Number(version[1]) > FORMAT_VERSION) throw new ModelError("the model is in a newer format: export the app again");
  const header = /^.*?"file_size":"(\d{12})","sha256":"(\w{64})/.exec(text.substr(version.index, 200));
  if (header && bytes.length < Number(header[1])) throw new ModelError("the model file is truncated");
  if (!header || (await checksum(bytes, version.index + header[0].length)) !== header[2]) {
    throw new ModelError("the model file is damaged");
  }
  if (text.slice(4, 8) !== "TFL3") throw new ModelError("a browser needs the model's .tflite file");
  return JSON.parse(text.slice(version.index, text.indexOf("\n", version.index)));
}

async function checksum(bytes, digestEnd) {
  if (!crypto.subtle) throw new ModelError("this page must be served over HTTPS");
  const blanked = bytes.slice().fill("0".charCodeAt(0), digestEnd - 64, digestEnd);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", blanked));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A photo file as an upright ImageBitmap. Rejects with a PhotoError that names the cause. */
export async function decode(file) {
  if (!file.size) throw new PhotoError("the file is empty");
  if (file.size > MAX_BYTES) throw new PhotoError("the file is over the limit of 200 MB");
  try {
    return await createImageBitmap(file);
  } catch (cause) {
    const heic = /ftyp.*he[iv][cxms]/s.test(await file.slice(0, 64).text());
    throw new PhotoError(
      heic
        ? "this browser can't read HEIC photos; take the photo from this page, or save it as a JPEG"
        : "it is not a photo that this browser can read, or it is cut short or too large",
      { cause },
    );
  }
}

/** The whole picture as side × side RGB bytes, in sRGB. */
export function toPixels(picture, side) {
  if (!picture.width || !picture.height) throw new PhotoError("the picture has no pixels");
  // Each halving averages 2 × 2 pixels in any browser, much as a JPEG's reduced decoding does.
  const canHalve = ({ width, height }) => Math.min(width, height) / 2 >= HEADROOM * side;
  let context = flattened(picture, canHalve(picture) ? 2 : 1);
  while (canHalve(context.canvas)) context = flattened(context.canvas, 2);
  const { width, height } = context.canvas;
  const { data } = context.getImageData(0, 0, width, height);
  return resizeRows(resizeRows(data, width, height, 4, side), height, side, 3, side);
}

function flattened(picture, reduction) {
  const [width, height] = [picture.width, picture.height].map((length) => Math.ceil(length / reduction));
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.fillStyle = BACKGROUND;
  context.fillRect(0, 0, width, height);
  context.drawImage(picture, 0, 0, width, height);
  return context;
}

/** Resize each row by a triangle filter, and transpose. Twice over, that resizes a picture. */
function resizeRows(source, width, height, channels, side) {
  const result = new Uint8Array(side * height * 3);
  const ratio = width / side;
  const reach = Math.max(ratio, 1);
  for (let i = 0; i < side; i++) {
    const centre = (i + 0.5) * ratio;
    const first = Math.max(0, Math.floor(centre - reach));
    const length = Math.min(width, Math.ceil(centre + reach)) - first;
    const weights = Float64Array.from({ length }, (_, j) => Math.max(0, 1 - Math.abs(first + j + 0.5 - centre) / reach));
    const total = weights.reduce((sum, weight) => sum + weight);
    for (let row = 0; row < height; row++) {
      for (let channel = 0; channel < 3; channel++) {
        const start = (row * width + first) * channels + channel;
        let sum = 0;
        for (let j = 0; j < length; j++) sum += weights[j] * source[start + j * channels];
        result[(i * height + row) * 3 + channel] = sum / total + 0.5;
      }
    }
  }
  return result;
}

function nameOutputs(outputs, { labels, min_side: minSide }, shortSide) {
  const flagged = (names, flags) => names.filter((_, index) => flags[index] > 0.5);
  const probabilities = Object.fromEntries(labels.map((label, index) => [label, outputs.probabilities[index]]));
  let problems = flagged(PROBLEMS, outputs.problems);
  if (shortSide < minSide) problems = [...problems.filter((problem) => problem !== "blurred"), "too_small"];

  let [verdict] = flagged(VERDICTS, outputs.verdict);
  if (!Object.values(outputs).flat().every(Number.isFinite)) verdict = "unknown";
  if (problems.length) verdict = "retake";

  const candidates = ["match", "uncertain"].includes(verdict) ? flagged(labels, outputs.candidates) : [];
  candidates.sort((a, b) => probabilities[b] - probabilities[a]);
  const label = verdict === "match" ? candidates[0] : null;
  return { verdict, label, candidates, probabilities, novelty: outputs.novelty[0], problems, heatmap: outputs.heatmap };
}
