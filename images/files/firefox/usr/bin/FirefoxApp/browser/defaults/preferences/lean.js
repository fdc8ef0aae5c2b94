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
pref("media.utility-process.enabled", false);
// Memory is given back early, and closed tabs are not remembered.
pref("browser.sessionstore.max_tabs_undo", 0);
pref("javascript.options.ion", false);
pref("javascript.options.mem.nursery.max_kb", 2048);
pref("javascript.options.mem.gc_high_frequency_small_heap_growth", 130);
pref("javascript.options.mem.gc_low_frequency_heap_growth", 120);
pref("javascript.options.mem.gc_allocation_threshold_mb", 8);
// Nothing of the browser's own pages and services.
pref("browser.newtab.preload", false);
pref("browser.newtabpage.enabled", false);
pref("browser.ml.enable", false);
pref("browser.translations.enable", false);
pref("browser.region.update.enabled", false);
pref("places.history.enabled", false);
pref("ui.prefersReducedMotion", 1);
