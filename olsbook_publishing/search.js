// The search page. The section that teaches a term has it in its title, or defines it in bold.
{
  const SHOWN = 30;
  const FILLER = new Set("a an and by does for how in is of on the to what why with".split(" "));
  const LESSON = /\/((?!00)\d\d-[\w-]+|linear-algebra|identity-sheet)\.html(?!#(summary|exercises)$)/;
  const TAG = /<[^>]+>|&\w+;/g;
  const WORD = /[\p{L}\p{N}]+/gu;
  const stem = (word) =>
    word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/^ln$/, "log").replace(/iz/, "is").replace(/ies$/, "y").replace(/(?<=\w\w[^s])s$/, "");
  const stems = (html) => (html.replace(TAG, " ").match(WORD) ?? []).map(stem).filter((word) => !FILLER.has(word));
  const matches = (word, wanted) => (wanted.length > 2 ? word.startsWith(wanted) : word === wanted);

  const sections = new Map(olsbookSections.map((section) => [section.id, section]));
  const index = new MiniSearch({
    fields: ["title", "terms", "blocks", "page"],
    tokenize: stems,
    searchOptions: { boost: { title: 4, terms: 3, page: 0.5 }, combineWith: "AND", prefix: (word) => word.length > 2 },
  });
  index.addAll(olsbookSections);

  const hasPhrase = (html, wanted) => ` ${stems(html).join(" ")}`.includes(` ${wanted.join(" ")}`);

  /** Words count for more if they stand together, most as a whole heading or term, and in a lesson. */
  function weight({ id, title, terms, blocks }, wanted) {
    const together = [title, terms, blocks.join(" ")].filter((html) => hasPhrase(html, wanted));
    const names = [title.replace(/^[\d.]+/, ""), ...terms.split(/[;()]/)];
    const whole = names.filter((name) => String(stems(name)) === String(wanted));
    return 2 ** together.length * (1 + 5 * whole.length) * (LESSON.test(id) ? 1 : 0.1);
  }

  /** The sentence that says most of what was asked, and the one after it. */
  function snippet({ blocks }, wanted) {
    let [best, most] = ["", -1];
    for (const block of blocks) {
      const sentences = block.split(/(?<=[.?!]) (?=[A-Z])/);
      sentences.forEach((sentence, at) => {
        const words = stems(sentence);
        const count = wanted.filter((one) => words.some((word) => matches(word, one))).length + hasPhrase(sentence, wanted);
        if (count > most) [best, most] = [sentences.slice(at, at + 2).join(" "), count];
      });
    }
    return best;
  }

  const marked = (html, wanted) =>
    html.replace(/<math.*?<\/math>|&\w+;|[\p{L}\p{N}]+/gu, (part) =>
      !/^[<&]/.test(part) && wanted.some((one) => matches(stem(part), one)) ? `<mark>${part}</mark>` : part,
    );

  function find(query) {
    const found = [{}, { fuzzy: 0.2 }].map((options) => index.search(query, options)).find((hits) => hits.length) ?? [];
    const wanted = stems(query);
    return found
      .map((hit) => ({ ...sections.get(hit.id), words: hit.terms, score: hit.score * weight(sections.get(hit.id), wanted) }))
      .sort((a, b) => b.score - a.score);
  }

  function show(query) {
    const found = find(query);
    const status = `${found.length || "No"} section${found.length === 1 ? "" : "s"} found.`;
    document.getElementById("search-status").textContent = query.trim() && status;
    document.getElementById("search-results").innerHTML = found
      .slice(0, SHOWN)
      .map((hit) => {
        const asked = stems(query);
        const wanted = asked.every((one) => hit.words.some((word) => matches(word, one))) ? asked : hit.words;
        return `<li><a href="${hit.id}">${hit.title}</a> <small>${hit.page}</small><p>${marked(snippet(hit, wanted), wanted)}</p></li>`;
      })
      .join("");
  }

  const input = document.querySelector("article input[name=q]");
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", () => {
    history.replaceState(history.state, "", `?${new URLSearchParams({ q: input.value })}`);
    show(input.value);
  });
  show(input.value);
  if (!input.value) input.focus();
}
