/** Subscribes this browser to Web Push under the installation's public key. */
export async function subscribe(vapidKey: string): Promise<PushSubscriptionJSON> {
  if (!isSecureContext) throw new Error("Browsers allow notifications only on https or localhost. Open pricetide at such an address.");
  if (!("PushManager" in window)) throw new Error("This browser has no Web Push. On an iPhone, add this page to the Home Screen first.");
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("Notifications are blocked. Allow them for this site in the browser's settings, and try again.");
  }
  await navigator.serviceWorker.register("service-worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  // An earlier subscription may be another user's or under another key, and sharing it would repeat messages.
  await (await pushManager.getSubscription())?.unsubscribe();
  return (await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: vapidKey })).toJSON();
}
