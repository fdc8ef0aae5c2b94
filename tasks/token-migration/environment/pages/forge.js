// A write that needs no preflight, from a stranger's page.
const [url, name] = arguments;
return fetch(url, { method: "POST", mode: "no-cors", credentials: "include", body: JSON.stringify({ name }) }).then(() => null, () => null);
