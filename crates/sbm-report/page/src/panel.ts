/** What the chosen community or node is, and the table of what it holds. */

import { byId, count, counted, link, make } from "./dom";
import { type Item, type Tree, WHOLE } from "./tree";

const PAGE = 25;

type Cell = string | Node;

/** The titles of a table's columns, in which `#` marks numbers, and its rows. */
interface Table {
  columns: string[];
  length: number;
  row: (place: number) => Cell[];
  leftOut: string;
}

export class Panel {
  private readonly choice = byId<HTMLSelectElement>("tier");
  private item = WHOLE;
  private table: Table | null = null;

  constructor(
    private readonly tree: Tree,
    private readonly go: (item: Item) => void,
  ) {
    this.choice.addEventListener("change", () => this.list(this.contents(Number(this.choice.value))));
    byId("more").addEventListener("click", () => this.addRows(4 * PAGE)?.querySelector("button")?.focus());
  }

  show(item: Item): void {
    const { tree } = this;
    const isNode = item.tier === tree.nodeTier;
    this.item = item;
    const path: Cell[] = [];
    for (let above = item; above.tier >= 0; ) {
      above = tree.above(above);
      path.unshift(this.link(above, tree.title(above), null), " › ");
    }
    byId("path").replaceChildren(...path);
    byId("heading").textContent = item.tier < 0 ? "What was found" : tree.title(item);
    byId("facts").replaceChildren(...this.facts().map((fact) => make("li", fact)));
    const first = isNode ? Infinity : tree.partsTier(item);
    const tiers = [...tree.levels.keys(), tree.nodeTier].filter((tier) => tier >= Math.min(first, tree.overview.level) && tier > item.tier);
    const label = (tier: number): string => (tier === tree.nodeTier ? `${tree.overview.noun[2]}s` : `${tree.overview.noun[1]}${tree.levels.length > 1 ? ` of level ${tier + 1}` : ""}`);
    this.choice.replaceChildren(...tiers.map((tier) => new Option(label(tier), String(tier))));
    const tier = item.tier < tree.overview.level ? tree.overview.level : first;
    [this.choice.value, byId("choice").hidden] = [String(tier), tiers.length < 2];
    this.list(isNode ? this.neighbours() : this.contents(tier));
  }

  /** Says something about a node that is not drawn. */
  note(text: string): void {
    byId("facts").prepend(make("li", [make("strong", [text])]));
  }

  private link(item: Item, text = this.tree.name(item), color: string | null = this.tree.color(item)): Node {
    return link(text, color, () => {
      this.go(item);
      byId("heading").focus({ preventScroll: true });
    });
  }

  private facts(): Cell[][] {
    const [{ tree }, { tier, index }] = [this, this.item];
    if (tier < 0) return tree.overview.summary.map((sentence) => [sentence]);
    if (tier === tree.nodeTier) {
      const [home, confidence] = [tree.ancestor(this.item, tree.overview.level), tree.nodes.confidence[index]];
      const also = tree.visits(this.item).map(({ number, confidence }): Cell[] => {
        const other = tree.community(number);
        return ["also in ", other ? this.link(other, tree.title(other)) : tree.communityName(number), `, with confidence ${percent(confidence)}`];
      });
      return [[this.link(home, tree.title(home)), confidence < 0 ? "" : `, with confidence ${percent(confidence)}`], ...also, [counted(tree.nodes.degree[index], "edge")]];
    }
    const { inside, confidence, central, closest, shared } = tree.levels[tier];
    const facts: Cell[][] = [[tree.members(this.item)]];
    if (shared[index] > 0) facts.push([`${count(shared[index])} of them ${shared[index] === 1 ? "is" : "are"} in another community too`]);
    if (central[index].length > 0) facts.push([`central members: ${central[index].join(", ")}`]);
    if (inside[index] >= 0) facts.push([`${percent(inside[index])} of its members' edges stay inside`]);
    if (confidence[index] >= 0) facts.push([`mean confidence ${percent(confidence[index])}`]);
    if (closest[index].length > 0) facts.push([`closest ${tree.overview.noun[1]}:`, ...closest[index].flatMap((other) => [" ", this.link({ tier, index: other })])]);
    return facts;
  }

  private contents(tier: number): Table {
    const { tree } = this;
    const [first, end] = tree.range(this.item, tier);
    const weights = tier === tree.nodeTier ? tree.nodes.degree : tree.levels[tier].size.map((_, index) => tree.fullSize({ tier, index }));
    const guests = new Map(tree.visits(this.item).map(({ node, confidence }) => [node, confidence]));
    const order = Array.from({ length: end - first }, (_, place) => first + place).concat([...guests.keys()]).sort((a, b) => weights[b] - weights[a]);
    const missing = tree.fullSize(this.item) - order.reduce((sum, index) => sum + tree.size({ tier, index }), 0);
    const leftOut = missing > 0 ? `To keep the page small, it leaves out ${count(missing)} of these ${tree.overview.noun[2]}s.` : "";
    if (tier === tree.nodeTier) {
      const overlaps = tree.nodes.away.length > 0;
      const row = (index: number): Cell[] => {
        const cells = [this.link({ tier, index }), count(weights[index]), percent(guests.get(index) ?? tree.nodes.confidence[index])];
        return overlaps ? [...cells, count(1 + tree.visits({ tier, index }).length)] : cells;
      };
      return { columns: ["Name", "#Edges", "#Confidence", ...(overlaps ? ["#Communities"] : [])], length: order.length, row: (place) => row(order[place]), leftOut };
    }
    const { inside, central } = tree.levels[tier];
    const row = (index: number): Cell[] => [this.link({ tier, index }), count(weights[index]), percent(inside[index]), central[index].join(", ")];
    return { columns: [tree.overview.noun[0], "#Size", "#Inside", "Central members"], length: order.length, row: (place) => row(order[place]), leftOut };
  }

  private neighbours(): Table {
    const [{ tree }, { tier, index }] = [this, this.item];
    const edges = tree.edges(index).sort((a, b) => tree.nodes.degree[b.other] - tree.nodes.degree[a.other]);
    const hasKinds = edges.some((edge) => edge.turn > 0 || edge.isEnmity);
    const row = (place: number): Cell[] => {
      const { other, turn, isEnmity } = edges[place];
      const kind = [isEnmity ? "enemy" : "", ["", "outgoing", "incoming"][turn]].filter(Boolean).join(", ");
      return [this.link({ tier, index: other }), tree.name(tree.ancestor({ tier, index: other }, tree.overview.level)), ...(hasKinds ? [kind] : [])];
    };
    const missing = tree.nodes.degree[index] - edges.length;
    const leftOut = missing > 0 ? `To keep the page small, it leaves out ${count(missing)} of its edges.` : "";
    return { columns: ["Neighbour", tree.overview.noun[0], ...(hasKinds ? ["Edge"] : [])], length: edges.length, row, leftOut };
  }

  private list(table: Table): void {
    this.table = table;
    byId("columns").replaceChildren(...table.columns.map((title) => make("th", [title.replace("#", "")], alignment(title))));
    byId("rows").replaceChildren();
    byId("left-out").textContent = table.leftOut;
    this.addRows(PAGE);
  }

  /** Returns the first of the new rows. */
  private addRows(most: number): Element | null {
    const [rows, { table }] = [byId("rows"), this];
    const first = rows.children.length;
    for (let place = first; table && place < Math.min(table.length, first + most); place++) {
      rows.append(make("tr", table.row(place).map((cell, column) => make("td", [cell], alignment(table.columns[column])))));
    }
    byId("more").hidden = rows.children.length === table?.length;
    return rows.children.item(first);
  }
}

function alignment(title: string): string {
  return title.startsWith("#") ? "number" : "";
}

function percent(hundredths: number): string {
  return hundredths < 0 ? "" : `${hundredths}%`;
}
