// Serves the export that app/offline.js has made current. Every other file has its content in its name.
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const { scope } = worker.registration;
  // So the app asks for a new export's files.
  if (request.method !== "GET" || request.cache === "no-store" || !request.url.startsWith(scope)) return;
  const isPage = request.mode === "navigate" && /^(index\.html)?([?#].*)?$/.test(request.url.slice(scope.length));
  const kept = caches.match(isPage ? scope : request.url, { ignoreVary: true }).catch(() => undefined);
  event.respondWith(kept.then((response) => response ?? fetch(request)));
});
