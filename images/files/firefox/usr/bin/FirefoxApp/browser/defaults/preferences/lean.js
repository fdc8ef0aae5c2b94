// One process for all pages, and none kept in reserve: a world has 1 GB.
pref("fission.autostart", false);
pref("dom.ipc.processCount", 1);
pref("dom.ipc.processPrelaunch.enabled", false);
pref("extensions.webextensions.remote", false);
pref("network.process.enabled", false);
pref("media.rdd-process.enabled", false);
pref("browser.sessionhistory.max_total_viewers", 0);
pref("browser.tabs.remote.separatePrivilegedContentProcess", false);
pref("dom.ipc.keepProcessesAlive.web", 1);
// Nothing of the browser's own pages and services.
pref("browser.newtab.preload", false);
pref("browser.newtabpage.enabled", false);
pref("browser.ml.enable", false);
pref("browser.translations.enable", false);
pref("browser.region.update.enabled", false);
pref("places.history.enabled", false);
pref("ui.prefersReducedMotion", 1);
