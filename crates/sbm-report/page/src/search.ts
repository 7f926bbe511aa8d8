/** The search box. */

import { type IndexData, unpack } from "./data";
import { byId, count, counted, link, make } from "./dom";
import { type Item, type Tree, WHOLE } from "./tree";

const MOST_MATCHES = 12;

/** Without case, accents and hyphens, so that `eponine` finds `Éponine` and `jon snow` finds `Jon-Snow`. */
function folded(text: string): string {
  return text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").replace(/[-_]/g, " ").toLowerCase();
}

/** The names of the drawn nodes and then of the others. */
interface Index {
  others: IndexData;
  keys: string[];
}

/** `go` gets the node or, if it is not drawn, its community and a sentence about it. */
export function addSearch(tree: Tree, go: (item: Item, note?: string) => void): void {
  const [query, found, matches] = [byId<HTMLInputElement>("query"), byId("found"), byId("matches")];
  const drawn = tree.nodes.name.length;
  let index: Promise<Index> | undefined;
  const load = (): Promise<Index> =>
    (index ??= unpack<IndexData>(byId("index-data")).then((others) => ({ others, keys: tree.nodes.name.concat(others[0]).map(folded) })));

  const choose = (item: Item, note?: string): void => {
    found.hidden = true;
    go(item, note);
    byId("heading").focus({ preventScroll: true });
  };

  const entry = ([names, communities]: IndexData, place: number): HTMLElement => {
    const node = { tier: tree.nodeTier, index: place };
    const [name, number] = [names[place - drawn], communities[place - drawn]];
    const home = place < drawn ? tree.name(tree.ancestor(node, tree.overview.level)) : tree.communityName(number);
    const group = tree.overview.noun[0].toLowerCase();
    const note = `The ${tree.overview.noun[2]} ${name} ${number < 0 ? `has no ${group}` : `is in ${group} ${home}`}. It is not drawn.`;
    const open = (): void => (place < drawn ? choose(node) : choose(tree.community(number) ?? WHOLE, note));
    return make("li", [link(place < drawn ? tree.name(node) : name, null, open), " ", make("small", [`${group} ${home}`])]);
  };

  const search = async (): Promise<void> => {
    const { others, keys } = await load();
    const wanted = folded(query.value.trim());
    // Whole names come first, then their beginnings, and then any part.
    const ranked: number[][] = [[], [], []];
    keys.forEach((key, place) => {
      const at = wanted ? key.indexOf(wanted) : -1;
      if (at >= 0) ranked[at > 0 ? 2 : key === wanted ? 0 : 1].push(place);
    });
    const shown = ranked.flatMap((places) => places.slice(0, MOST_MATCHES)).slice(0, MOST_MATCHES);
    const communities = tree.levels[tree.overview.level].number.map((_, index) => ({ tier: tree.overview.level, index }));
    const named = communities.filter((item) => folded(tree.tag(item)) === wanted);
    const whole = (item: Item): HTMLElement => make("li", [link(tree.title(item), tree.color(item), () => choose(item))]);
    matches.replaceChildren(...named.map(whole), ...shown.map((place) => entry(others, place)));
    const among = keys.length < tree.overview.nodes ? ` among the ${count(keys.length)} best connected nodes` : "";
    byId("match-count").textContent = counted(ranked.reduce((sum, places) => sum + places.length, named.length), "match", "matches") + among;
    found.hidden = !wanted;
  };

  query.addEventListener("focus", load);
  query.addEventListener("input", search);
  byId("search").addEventListener("submit", async (event) => {
    event.preventDefault();
    await search();
    matches.querySelector("button")?.click();
  });
  byId("search").addEventListener("keydown", (event) => {
    const stops: HTMLElement[] = [query, ...matches.querySelectorAll("button")];
    const step = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
    if (event.key === "Escape") {
      query.focus();
      found.hidden = true;
    } else if (step !== 0) {
      event.preventDefault();
      stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
    }
  });
  document.querySelector("main")?.addEventListener("focusin", () => (found.hidden = true));
}
