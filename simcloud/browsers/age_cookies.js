const [userContextId, seconds] = arguments;
for (const cookie of Services.cookies.getCookiesWithOriginAttributes(JSON.stringify({ userContextId }))) {
  const { host, path, name, value, isSecure, isHttpOnly, isSession, originAttributes, sameSite, schemeMap } = cookie;
  const expiry = cookie.expiry - seconds * 1000;
  Services.cookies.remove(host, name, path, originAttributes);
  if (!isSession && expiry > Date.now()) {
    Services.cookies.add(host, path, name, value, isSecure, isHttpOnly, false, expiry, originAttributes, sameSite, schemeMap, cookie.isPartitioned);
  }
}
