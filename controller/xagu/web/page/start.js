// STOP acts as the pointer goes down, and does not wait for it to come up.
byId("stop").onpointerdown = byId("stop").onclick = handler(stop);
for (const type of ["keydown", "keyup"]) addEventListener(type, (event) => event.key === " " && onSpace(event), true);
addEventListener("keydown", (event) => tabs[currentTab()].onKey?.(event));
// A browser may keep a page that has been left, with its requests still open.
addEventListener("pagehide", () => jobIsOn && navigator.sendBeacon(`stop${location.search}`, "{}"));
addEventListener("hashchange", handler(() => openTab()));
addEventListener("focus", () => listFiles().catch(() => {})); // a robot may have been plugged in
handler(() => openTab())();
