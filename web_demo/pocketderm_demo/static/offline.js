// The service worker: it keeps one whole version of the app. Export adds VERSION and FILES above.

const PREFIX = `pocketderm ${registration.scope} `; // other apps may share this origin
const CACHE = PREFIX + VERSION;

// "./" stands in for index.html, which some hosts redirect.
const address = (file) => file.replace(/(^|\/)index\.html$/, "$1") || "./";

// A new version may take over at once: an open page has already loaded all that it will use.
addEventListener("install", (event) => {
  const requests = FILES.map((file) => new Request(address(file), { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)).then(() => skipWaiting()));
});

addEventListener("activate", (event) => {
  const outdated = (name) => name.startsWith(PREFIX) && name !== CACHE;
  event.waitUntil(
    caches.keys().then((names) => Promise.all(names.filter(outdated).map((name) => caches.delete(name)))),
  );
});

addEventListener("fetch", (event) => {
  const file = address(new URL(event.request.url).pathname);
  event.respondWith(
    caches.match(file, { cacheName: CACHE, ignoreVary: true }).then((kept) => kept ?? fetch(event.request)),
  );
});
