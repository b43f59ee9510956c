// Checking a photo through `pocketderm demo`, on this computer.

const MAX_BYTES = 50_000_000;

export async function start(report) {
  const description = await call("v1/model");
  report("Ready. Photos are checked on this computer, and not kept.");
  return description;
}

/** A bitmap to crop, or null where the browser can't decode the file: the server may manage. */
export async function open(file) {
  if (file.size > MAX_BYTES) throw new Error("the photo is over the limit of 50 MB");
  return createImageBitmap(file).catch(() => null);
}

export async function check({ file, crop }) {
  const body = new FormData();
  body.append("photo", crop ? await new Promise((done) => crop.toBlob(done)) : file, "photo");
  return call("v1/predict?heatmap=true", { method: "POST", body });
}

async function call(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("the demo has stopped; start it again with “pocketderm demo”");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
