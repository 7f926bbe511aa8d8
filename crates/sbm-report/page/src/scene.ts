/** One frame of the map: which discs are open, and how they are drawn. */

import { type Circle, type Item, type Tree, WHOLE, same } from "./tree";

/** A community opens by itself once each of its parts would have about this radius, in pixels. */
const ROOM_TO_OPEN = 11;
/** Unless the graph has few nodes, its own radius must also be this share of the view. */
const SHARE_TO_OPEN = 0.33;
const FEW_NODES = 400;
const MOST_EDGES = 12000;
const MOST_LABELS = 400;
const LARGEST_NODE = 12;
const LINE_HEIGHT = 14;
const INK = "#22262b";
const ENMITY = "#b06a2c";

/** From the map's units to pixels. */
export interface View {
  x: number;
  y: number;
  scale: number;
  width: number;
  height: number;
}

interface Shown extends Circle {
  item: Item;
  isOpen: boolean;
}

export class Scene {
  private readonly groups: Shown[] = [];
  private readonly nodes = new Map<number, Shown>();
  private readonly labels: [number, number, number, number][] = [];

  constructor(
    private readonly tree: Tree,
    private readonly view: View,
    private readonly focus: Item,
  ) {
    if (tree.overview.isScatter) this.scatter();
    else this.open(WHOLE);
  }

  /** The deepest item that is drawn at this pixel. */
  at(x: number, y: number): Item {
    if (this.tree.overview.isScatter) return this.nearest(x, y);
    const covers = (shown: Shown): boolean => Math.hypot(shown.x - x, shown.y - y) <= shown.radius + 2;
    return [...this.groups, ...this.nodes.values()].filter(covers).at(-1)?.item ?? WHOLE;
  }

  draw(pen: CanvasRenderingContext2D): void {
    const { tree } = this;
    pen.clearRect(0, 0, this.view.width, this.view.height);
    const { isScatter } = tree.overview;
    for (const group of isScatter ? [] : this.groups) {
      const isResult = group.item.tier === tree.overview.level;
      pen.fillStyle = pen.strokeStyle = tree.color(group.item);
      trace(pen, group);
      pen.globalAlpha = group.isOpen ? (isResult ? 0.12 : 0.07) : 0.5;
      pen.fill();
      pen.globalAlpha = isResult ? 0.9 : 0.4;
      pen.lineWidth = same(group.item, this.focus) ? 3 : 1;
      if (group.radius > 4) pen.stroke();
    }
    this.drawLinks(pen);
    this.drawEdges(pen, isScatter && this.nodes.size > FEW_NODES ? -1 : MOST_EDGES);
    const [first, end] = tree.range(isScatter && this.focus.tier < tree.nodeTier ? this.focus : WHOLE, tree.nodeTier);
    for (const [index, node] of this.nodes) {
      [pen.fillStyle, pen.globalAlpha] = [tree.color(node.item), first <= index && index < end ? 1 : 0.2];
      if (node.radius < 1.5) {
        pen.fillRect(node.x - node.radius, node.y - node.radius, 2 * node.radius, 2 * node.radius);
      } else {
        trace(pen, node);
        pen.fill();
        this.drawSlices(pen, node);
      }
    }
    pen.globalAlpha = 1;
    this.drawVisits(pen);
    this.drawLabels(pen);
  }

  private place(item: Item): Shown {
    const [{ x, y, radius }, { view, tree }] = [this.tree.circle(item), this];
    const size = radius * view.scale;
    const drawn = item.tier === tree.nodeTier ? Math.min(LARGEST_NODE, Math.max(1, size * tree.overview.nodeShare)) : size;
    return { item, x: view.x + x * view.scale, y: view.y + y * view.scale, radius: drawn, isOpen: false };
  }

  /** Every node in view, and the tags of the groups that the focus holds. */
  private scatter(): void {
    const { tree, view, focus } = this;
    const isInView = ({ x, y }: Shown): boolean => x > -LARGEST_NODE && y > -LARGEST_NODE && x < view.width + LARGEST_NODE && y < view.height + LARGEST_NODE;
    for (let index = 0; index < tree.nodes.name.length; index++) {
      const shown = this.place({ tier: tree.nodeTier, index });
      if (isInView(shown)) this.nodes.set(index, shown);
    }
    const inner = focus.tier < tree.overview.level || focus.tier === tree.nodeTier ? tree.nodeTier : tree.partsTier(focus);
    const [holder, tier] = inner < tree.nodeTier ? [focus, inner] : [WHOLE, tree.overview.level];
    const [first, end] = tree.range(holder, tier);
    for (let index = first; index < Math.min(end, first + MOST_LABELS); index++) {
      if (tree.levels[tier].number[index] >= 0) this.groups.push({ ...this.place({ tier, index }), isOpen: true });
    }
  }

  /** The nearest node if its name shows or its group is open, and else its group. */
  private nearest(x: number, y: number): Item {
    const { tree, focus } = this;
    let [best, least]: [Shown | null, number] = [null, 2 * LARGEST_NODE];
    for (const node of this.nodes.values()) {
      const distance = Math.hypot(node.x - x, node.y - y);
      if (distance < least) [best, least] = [node, distance];
    }
    if (!best) return WHOLE;
    const isOpen = focus.tier === tree.nodeTier || (same(tree.ancestor(best.item, focus.tier), focus) && tree.partsTier(focus) === tree.nodeTier);
    return isOpen ? best.item : tree.parent(best.item);
  }

  private open(parent: Item): void {
    const { tree, view, focus } = this;
    const tier = parent.tier + 1;
    const [first, end] = tree.range(parent, tier);
    for (let index = first; index < end; index++) {
      const shown = this.place({ tier, index });
      const { item, x, y, radius } = shown;
      if (radius < 0.3 || x + radius < 0 || y + radius < 0 || x - radius > view.width || y - radius > view.height) continue;
      if (tier === tree.nodeTier) {
        this.nodes.set(index, shown);
        continue;
      }
      const [firstPart, lastPart] = tree.range(item, tree.partsTier(item));
      const least = tree.overview.nodes <= FEW_NODES ? 0 : SHARE_TO_OPEN * Math.min(view.width, view.height);
      const isRoomy = radius > Math.max(least, ROOM_TO_OPEN * Math.sqrt(lastPart - firstPart));
      const isOnPath = same(tree.ancestor(focus, tier), item) || (same(tree.ancestor(item, focus.tier), focus) && tier < tree.partsTier(focus));
      shown.isOpen = lastPart > firstPart && (isRoomy || tier < tree.overview.level || (isOnPath && radius > ROOM_TO_OPEN));
      this.groups.push(shown);
      if (shown.isOpen) this.open(item);
    }
  }

  /** A node in several communities has a slice in the colour of each. */
  private drawSlices(pen: CanvasRenderingContext2D, { item, x, y, radius }: Shown): void {
    const visits = this.tree.visits(item);
    const angle = (2 * Math.PI) / (visits.length + 1);
    visits.forEach(({ number }, place) => {
      pen.fillStyle = this.tree.communityColor(number);
      pen.beginPath();
      pen.moveTo(x, y);
      pen.arc(x, y, radius, place * angle - Math.PI / 2, (place + 1) * angle - Math.PI / 2);
      pen.fill();
    });
  }

  /** Rings the members of the chosen community that are drawn in another, and ties them to it. */
  private drawVisits(pen: CanvasRenderingContext2D): void {
    const { tree, focus } = this;
    if (focus.tier < 0 || focus.tier === tree.nodeTier) return;
    const [own, ties] = [this.place(focus), new Path2D()];
    [pen.strokeStyle, pen.lineWidth] = [tree.color(focus), 2];
    for (const { node } of tree.visits(focus).slice(0, MOST_LABELS)) {
      const guest = this.place({ tier: tree.nodeTier, index: node });
      const share = own.radius / Math.hypot(guest.x - own.x, guest.y - own.y);
      line(ties, { ...own, x: own.x + share * (guest.x - own.x), y: own.y + share * (guest.y - own.y) }, guest);
      trace(pen, { ...guest, radius: guest.radius + 2 });
      pen.stroke();
    }
    [pen.globalAlpha, pen.lineWidth] = [0.4, 1];
    pen.stroke(ties);
    pen.globalAlpha = 1;
  }

  /** From each closed community that is large enough to the one that it is closest to. */
  private drawLinks(pen: CanvasRenderingContext2D): void {
    [pen.strokeStyle, pen.globalAlpha, pen.lineWidth] = [INK, 0.3, 1];
    pen.beginPath();
    for (const own of this.groups.filter((group) => !group.isOpen && group.radius > 12)) {
      for (const index of this.tree.levels[own.item.tier].closest[own.item.index].slice(0, 1)) {
        const other = this.place({ tier: own.item.tier, index });
        const distance = Math.hypot(other.x - own.x, other.y - own.y);
        const [dx, dy] = [(other.x - own.x) / distance, (other.y - own.y) / distance];
        pen.moveTo(own.x + dx * own.radius, own.y + dy * own.radius);
        pen.lineTo(other.x - dx * other.radius, other.y - dy * other.radius);
      }
    }
    pen.stroke();
  }

  /** Those among the nodes in view, and all those of the chosen node. */
  private drawEdges(pen: CanvasRenderingContext2D, most: number): void {
    const { tree, focus } = this;
    const [friends, enemies, chosen] = [new Path2D(), new Path2D(), new Path2D()];
    let drawn = 0;
    for (const [node, own] of this.nodes) {
      if (drawn > most) break;
      for (const { other, isEnmity } of tree.edges(node)) {
        const end = other > node ? this.nodes.get(other) : undefined;
        if (end) line(isEnmity ? enemies : friends, own, end);
        drawn += end ? 1 : 0;
      }
    }
    [pen.globalAlpha, pen.lineWidth] = [Math.min(0.3, 5 / Math.sqrt(drawn + 1)), 1];
    for (const [path, color] of [[friends, INK], [enemies, ENMITY]] as const) {
      pen.strokeStyle = color;
      pen.stroke(path);
    }
    if (focus.tier !== tree.nodeTier) return;
    const own = this.place(focus);
    for (const { other } of tree.edges(focus.index)) line(chosen, own, this.place({ tier: focus.tier, index: other }));
    [pen.strokeStyle, pen.globalAlpha, pen.lineWidth] = [INK, 0.55, 1.2];
    pen.stroke(chosen);
    pen.lineWidth = 3;
    trace(pen, { ...own, radius: own.radius + 3 });
    pen.stroke();
  }

  private drawLabels(pen: CanvasRenderingContext2D): void {
    const { tree, focus } = this;
    [pen.font, pen.textAlign, pen.textBaseline, pen.lineJoin] = ["12px system-ui, sans-serif", "center", "middle", "round"];
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [INK, "#fffc", 3];
    const weight = (node: Shown): number => (same(node.item, focus) ? Infinity : tree.nodes.degree[node.item.index]);
    if (tree.overview.isScatter) {
      const plain = pen.font;
      pen.font = "bold 14px system-ui, sans-serif";
      for (const { item, x, y } of this.groups.splice(0)) this.write(pen, [cut(tree.tag(item))], x, y);
      pen.font = plain;
    }
    const isRoomy = !tree.overview.isScatter || this.nodes.size <= FEW_NODES;
    const nodes = [...this.nodes.values()].filter((node) => (isRoomy && node.radius > 2) || same(node.item, focus));
    for (const { item, x, y, radius } of nodes.sort((a, b) => weight(b) - weight(a)).slice(0, MOST_LABELS)) {
      const name = [cut(tree.name(item))];
      if (!this.write(pen, name, x, y + radius + 8)) this.write(pen, name, x, y - radius - 7);
    }
    const closed = this.groups.filter((group) => !group.isOpen && group.radius > 10);
    for (const { item, x, y, radius } of closed.sort((a, b) => b.radius - a.radius).slice(0, MOST_LABELS)) {
      const central = tree.levels[item.tier].central[item.index].slice(0, 2).map(cut);
      const lines = [cut(tree.tag(item)), ...central, tree.members(item)];
      const fits = (): boolean => Math.hypot(widest(pen, lines), LINE_HEIGHT * lines.length) < 2.2 * radius;
      while (lines.length > 0 && !fits()) lines.pop();
      this.write(pen, lines, x, y);
    }
    pen.font = `bold ${pen.font}`;
    for (const { item, x, y, radius, isOpen } of this.groups) {
      if (isOpen && item.tier <= tree.overview.level && radius > 20 && (item.tier === tree.overview.level || tree.partsTier(item) === item.tier + 1)) this.write(pen, [cut(tree.tag(item))], x, y - radius);
    }
  }

  /** Writes `lines` around a point, unless an earlier label is in the way. */
  private write(pen: CanvasRenderingContext2D, lines: string[], x: number, y: number): boolean {
    const [width, height] = [widest(pen, lines) / 2 + 2, (LINE_HEIGHT * lines.length) / 2];
    if (this.labels.some(([u, v, w, h]) => Math.abs(u - x) < w + width && Math.abs(v - y) < h + height - 1)) return false;
    this.labels.push([x, y, width, height]);
    lines.forEach((text, row) => {
      pen.strokeText(text, x, y - height + LINE_HEIGHT * (row + 0.5));
      pen.fillText(text, x, y - height + LINE_HEIGHT * (row + 0.5));
    });
    return true;
  }
}

function trace(pen: CanvasRenderingContext2D, { x, y, radius }: Circle): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function line(path: Path2D, from: Circle, to: Circle): void {
  path.moveTo(from.x, from.y);
  path.lineTo(to.x, to.y);
}

function widest(pen: CanvasRenderingContext2D, lines: string[]): number {
  return Math.max(0, ...lines.map((text) => pen.measureText(text).width));
}

function cut(name: string): string {
  const letters = [...name];
  return letters.length > 26 ? `${letters.slice(0, 25).join("")}…` : name;
}
