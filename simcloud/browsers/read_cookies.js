const [userContextId] = arguments;
return Services.cookies.getCookiesWithOriginAttributes(JSON.stringify({ userContextId })).map((cookie) => [cookie.name, cookie.value]);
