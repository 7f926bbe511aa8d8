/** The communities and nodes that the page draws, as a tree of discs. */

import type { Discs, Groups, MapData, Nodes, Overview } from "./data";
import { counted } from "./dom";

/** A community, or in the last tier a node. The whole graph is in tier −1. */
export interface Item {
  tier: number;
  index: number;
}

export const WHOLE: Item = { tier: -1, index: 0 };
const GREY = "#9aa0a6";

export interface Edge {
  other: number;
  isEnmity: boolean;
  /** 0 for none, 1 if it points to the other end, and 2 if from there. */
  turn: number;
}

export interface Circle {
  x: number;
  y: number;
  radius: number;
}

/** A membership away from the community in which its node is drawn. */
export interface Visit {
  node: number;
  /** The community's number. */
  number: number;
  confidence: number;
}

interface Tier {
  x: Float64Array;
  y: Float64Array;
  radius: Float64Array;
  parent: number[];
  /** Where the children of each item of the tier before start, and where the last one's end. */
  starts: Uint32Array;
}

export function same(a: Item, b: Item): boolean {
  return a.tier === b.tier && a.index === b.index;
}

export class Tree {
  readonly overview: Overview;
  readonly levels: Groups[];
  readonly nodes: Nodes;
  readonly nodeTier: number;
  private readonly tiers: Tier[] = [];
  private readonly visitsByNode = new Map<number, Visit[]>();
  private readonly visitsByCommunity = new Map<number, Visit[]>();
  private readonly edgeStarts: Uint32Array;
  /** Six times the other end, plus the kind of edge. */
  private readonly arcs: Uint32Array;

  constructor([overview, levels, nodes]: MapData) {
    [this.overview, this.levels, this.nodes, this.nodeTier] = [overview, levels, nodes, levels.length];
    for (const { discs } of [...levels, nodes]) this.tiers.push(placed(discs, this.tiers.at(-1), overview.isScatter));
    const starts = new Uint32Array(nodes.name.length + 2);
    forEachArc(nodes.edges, (node) => starts[node + 2]++);
    for (let node = 2; node < starts.length; node++) starts[node] += starts[node - 1];
    this.arcs = new Uint32Array(starts[starts.length - 1]);
    forEachArc(nodes.edges, (node, arc) => (this.arcs[starts[node + 1]++] = arc));
    this.edgeStarts = starts;
    for (const [node, number, confidence] of nodes.away) {
      for (const [visits, key] of [[this.visitsByNode, node], [this.visitsByCommunity, number]] as const) {
        if (!visits.has(key)) visits.set(key, []);
        visits.get(key)?.push({ node, number, confidence });
      }
    }
  }

  /** The further communities of a node, or the further members of a community. */
  visits({ tier, index }: Item): Visit[] {
    if (tier === this.nodeTier) return this.visitsByNode.get(index) ?? [];
    return (tier === this.overview.level ? this.visitsByCommunity.get(this.levels[tier].number[index]) : undefined) ?? [];
  }

  circle({ tier, index }: Item): Circle {
    if (tier < 0) return { x: 0, y: 0, radius: 1 };
    const { x, y, radius } = this.tiers[tier];
    return { x: x[index], y: y[index], radius: radius[index] };
  }

  parent({ tier, index }: Item): Item {
    return tier <= 0 ? WHOLE : { tier: tier - 1, index: this.tiers[tier].parent[index] };
  }

  /** The item that holds `item` in this tier, or `item` itself if it is no deeper. */
  ancestor(item: Item, tier: number): Item {
    return item.tier <= tier ? item : this.ancestor(this.parent(item), tier);
  }

  /** The first index of what `item` holds in a deeper tier, and the one after the last. */
  range(item: Item, tier: number): [number, number] {
    let [first, end] = [item.index, item.index + 1];
    for (const { starts } of this.tiers.slice(item.tier + 1, tier + 1)) [first, end] = [starts[first], starts[end]];
    return [first, end];
  }

  size({ tier, index }: Item): number {
    return tier < 0 ? this.overview.nodes : tier === this.nodeTier ? 1 : this.levels[tier].size[index];
  }

  /** The same with those that are drawn in another community. */
  fullSize(item: Item): number {
    return this.size(item) + (this.levels[item.tier]?.guests[item.index] ?? 0);
  }

  /** How many nodes `item` has, in words. */
  members(item: Item): string {
    return counted(this.fullSize(item), this.overview.noun[2]);
  }

  /** The first tier in which `item` has more than one part. */
  partsTier(item: Item): number {
    const parts = item.tier < 0 ? this.overview.topLevelGroups : this.levels[item.tier].parts[item.index];
    const [first, end] = this.range(item, item.tier + 1);
    const isLast = item.tier + 1 === this.nodeTier;
    return parts > 1 || isLast || first === end ? item.tier + 1 : this.partsTier({ tier: item.tier + 1, index: first });
  }

  /** The nearest item that holds more than `item`. */
  above(item: Item): Item {
    const parent = this.parent(item);
    const isSame = parent.tier >= 0 && item.tier < this.nodeTier && this.size(parent) === this.size(item);
    return isSame ? this.above(parent) : parent;
  }

  /** The community of the result with this number, if it is drawn. */
  community(number: number): Item | null {
    const tier = this.overview.level;
    const index = this.levels[tier].number.indexOf(number);
    return index < 0 ? null : { tier, index };
  }

  communityName(number: number, tier = this.overview.level): string {
    if (number < 0) return "none";
    return (tier === this.overview.level ? this.overview.classes?.[number] : undefined) ?? String(number);
  }

  name({ tier, index }: Item): string {
    if (tier < 0) return "All";
    return tier === this.nodeTier ? this.nodes.name[index] : this.communityName(this.levels[tier].number[index], tier);
  }

  /** The name on the map, where a number could be taken for a node. */
  tag(item: Item): string {
    const name = this.name(item);
    return `${/^\d+$/.test(name) ? "#" : ""}${name}${item.tier < this.overview.level ? ` of level ${item.tier + 1}` : ""}`;
  }

  title(item: Item): string {
    if (item.tier < 0 || item.tier === this.nodeTier) return this.name(item);
    if (this.levels[item.tier].number[item.index] < 0) return `Without a ${this.overview.noun[0].toLowerCase()}`;
    return `${this.overview.noun[0]} ${this.name(item)}${this.levels.length > 1 ? ` of level ${item.tier + 1}` : ""}`;
  }

  /** That of the community of the result that holds `item`. Coarser ones are grey. */
  color(item: Item): string {
    const { level } = this.overview;
    return this.communityColor(item.tier < level ? -1 : this.levels[level].number[this.ancestor(item, level).index]);
  }

  communityColor(number: number): string {
    const { palette } = this.overview;
    return number < 0 ? GREY : palette[number % palette.length];
  }

  edges(node: number): Edge[] {
    const arcs = this.arcs.subarray(this.edgeStarts[node], this.edgeStarts[node + 1]);
    return Array.from(arcs, (arc) => ({ other: Math.floor(arc / 6), isEnmity: arc % 6 >= 3, turn: arc % 3 }));
  }
}

function placed(discs: Discs, above: Tier | undefined, isScatter: boolean): Tier {
  const { parent, unit } = discs;
  const [x, y, radius] = [0, 1, 2].map(() => new Float64Array(parent.length));
  const starts = new Uint32Array((above?.parent.length ?? 1) + 1);
  const frame = isScatter ? undefined : above;
  parent.forEach((home, index) => {
    const scale = (frame?.radius[home] ?? 1) / unit;
    x[index] = (frame?.x[home] ?? 0) + scale * discs.x[index];
    y[index] = (frame?.y[home] ?? 0) + scale * discs.y[index];
    radius[index] = scale * Math.max(discs.radius[index], 0.5);
    starts[home + 1]++;
  });
  for (let home = 1; home < starts.length; home++) starts[home] += starts[home - 1];
  return { x, y, radius, parent, starts };
}

/** Visits each edge from both ends. */
function forEachArc(codes: number[], visit: (node: number, arc: number) => void): void {
  for (let [at, node] = [0, 0]; at < codes.length; node++) {
    let other = node;
    for (let left = codes[at++]; left > 0; left--) {
      const step = Math.floor(codes[at] / 6);
      const kind = codes[at++] - 6 * step;
      other += step;
      visit(node, 6 * other + kind);
      visit(other, 6 * node + kind - (kind % 3) + ((3 - (kind % 3)) % 3));
    }
  }
}
