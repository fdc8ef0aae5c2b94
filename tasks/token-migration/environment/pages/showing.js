// What the page shows, once it has finished drawing.
const text = (selector) => document.querySelector(selector)?.textContent ?? "";
return { heading: text("main:not([aria-busy]) h1"), who: text("#who"), notice: text("#notice") };
