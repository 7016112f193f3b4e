// What the reader has typed and done, kept in this browser. Several sites may share one host, so
// each key starts with this site's path.

const SITE = new URL("..", document.currentScript.src);
const pageOf = (url) => url.pathname.slice(SITE.pathname.length).replace(/\.html$/, "");

function storageOf(page, kind) {
  const prefix = `olsbook ${SITE.pathname}${page} ${kind} `;
  return {
    prefix,
    entries() {
      try {
        const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
        return keys.map((key) => [key.slice(prefix.length), JSON.parse(localStorage.getItem(key))]);
      } catch {
        return [];
      }
    },
    // `undefined` removes the entry. Returns whether the browser allowed the change.
    set(name, value) {
      try {
        if (value === undefined) localStorage.removeItem(prefix + name);
        else localStorage.setItem(prefix + name, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}
