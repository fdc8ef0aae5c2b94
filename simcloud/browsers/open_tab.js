const [userContextId] = arguments;
const { waitForInitialNavigationCompleted } = ChromeUtils.importESModule("chrome://remote/content/shared/Navigate.sys.mjs");
const triggeringPrincipal = Services.scriptSecurityManager.getSystemPrincipal();
const tab = window.gBrowser.addTab("about:blank", { userContextId, triggeringPrincipal });
window.gBrowser.selectedTab = tab;
// Otherwise the end of this first load would be taken for the end of the next.
return waitForInitialNavigationCompleted(tab.linkedBrowser.browsingContext.webProgress, { unloadTimeout: 5000 }).then(() => null);
