// Checking a photo in the page itself.

import { decode, load } from "./pocketderm.js";

let model;

export async function start(report) {
  report("Loading the model…");
  model = await load("model.tflite");
  report("Ready. Saving a copy for offline use…");
  keepOffline().then(
    () => report("Ready, and works offline. Photos never leave this page."),
    () => report("Ready. Photos never leave this page. This browser won't keep it for offline use."),
  );
  return model.description;
}

async function keepOffline() {
  const { serviceWorker } = navigator;
  if (serviceWorker.controller) return; // the browser itself looks for updates
  const { active, installing } = await serviceWorker.register("offline.js");
  if (active) return;
  await new Promise((saved, failed) => {
    installing.onstatechange = () => ({ activated: saved, redundant: failed })[installing.state]?.();
  });
}

export const open = decode;

export const check = ({ bitmap, crop }) => model.predict(crop ?? bitmap);
