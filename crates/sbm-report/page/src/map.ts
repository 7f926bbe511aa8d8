/** The map's zoom, and its mouse and keys. */

import { type Selection, select } from "d3-selection";
import "d3-transition";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { byId, counted } from "./dom";
import { Scene } from "./scene";
import { type Item, type Tree, WHOLE, same } from "./tree";

const PAN = 60;
const ZOOM = 1.6;

export class MapView {
  private readonly canvas = byId<HTMLCanvasElement>("map");
  private readonly selection: Selection<HTMLCanvasElement, unknown, null, undefined> = select(this.canvas);
  private readonly zoom = zoom<HTMLCanvasElement, unknown>().scaleExtent([0.5, 1e6]).clickDistance(4);
  private focus = WHOLE;
  private scene: Scene | null = null;
  private isWaiting = false;

  constructor(
    private readonly tree: Tree,
    go: (item: Item) => void,
  ) {
    this.selection.call(this.zoom.on("zoom", () => this.redraw())).on("dblclick.zoom", null);
    new ResizeObserver(() => this.frame(0)).observe(this.canvas);
    this.canvas.addEventListener("click", (event) => go(this.target(event)));
    this.canvas.addEventListener("mousemove", (event) => this.describe(this.target(event)));
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    document.querySelector("main")?.addEventListener("keydown", ({ key, target }) => {
      if (key !== "Escape") return;
      go(tree.above(this.focus));
      if (target !== this.canvas) byId("heading").focus({ preventScroll: true });
    });
    byId("zoom-in").addEventListener("click", () => this.zoom.scaleBy(this.selection, ZOOM));
    byId("zoom-out").addEventListener("click", () => this.zoom.scaleBy(this.selection, 1 / ZOOM));
    byId("up").addEventListener("click", () => go(tree.above(this.focus)));
  }

  show(item: Item): void {
    this.focus = item;
    byId<HTMLButtonElement>("up").disabled = same(item, WHOLE);
    this.frame(matchMedia("(prefers-reduced-motion)").matches ? 0 : 450);
  }

  /** The pixels of the whole map's radius, before any zoom. */
  private unit(): number {
    return Math.min(this.canvas.clientWidth, this.canvas.clientHeight) / 2;
  }

  /** Fills the view with the community in focus, or with the surroundings of the node. */
  private frame(milliseconds: number): void {
    const { tree, focus, canvas } = this;
    const [first, end] = focus.tier < 0 ? tree.range(focus, 0) : [focus.index, focus.index + 1];
    const margin = focus.tier === tree.nodeTier ? 14 : tree.overview.isScatter ? 1.25 : 1.08;
    let [left, right, top, bottom] = [1, -1, 1, -1];
    for (let index = first; index < end; index++) {
      const { x, y, radius } = tree.circle({ tier: Math.max(focus.tier, 0), index });
      [left, right] = [Math.min(left, x - radius), Math.max(right, x + radius)];
      [top, bottom] = [Math.min(top, y - radius), Math.max(bottom, y + radius)];
    }
    const [width, height, unit] = [canvas.clientWidth, canvas.clientHeight, this.unit()];
    const scale = Math.max(0.9, Math.min(width / (right - left), height / (bottom - top)) / (margin * unit));
    const target = zoomIdentity.translate(width / 2, height / 2).scale(scale).translate((-unit * (left + right)) / 2, (-unit * (top + bottom)) / 2);
    if (milliseconds > 0) this.zoom.transform(this.selection.transition().duration(milliseconds), target);
    else this.zoom.transform(this.selection, target);
  }

  private redraw(): void {
    if (this.isWaiting) return;
    this.isWaiting = true;
    requestAnimationFrame(() => {
      const { canvas } = this;
      const [width, height, { x, y, k }] = [canvas.clientWidth, canvas.clientHeight, zoomTransform(canvas)];
      [canvas.width, canvas.height, this.isWaiting] = [width * devicePixelRatio, height * devicePixelRatio, false];
      const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
      pen.scale(devicePixelRatio, devicePixelRatio);
      this.scene = new Scene(this.tree, { x, y, scale: k * this.unit(), width, height }, this.focus);
      this.scene.draw(pen);
      document.body.classList.add("drawn");
    });
  }

  /** What a click here opens: a node, or the next community on the way to what is under it. */
  private target(event: MouseEvent): Item {
    const { tree } = this;
    const under = this.scene?.at(event.offsetX, event.offsetY) ?? WHOLE;
    if (under.tier === tree.nodeTier) return under;
    let shared = this.focus;
    while (!same(tree.ancestor(under, shared.tier), shared)) shared = tree.parent(shared);
    return tree.ancestor(under, Math.max(tree.partsTier(shared), tree.overview.level));
  }

  private describe(item: Item): void {
    const { tree } = this;
    if (item.tier < 0) return;
    const facts =
      item.tier === tree.nodeTier
        ? counted(tree.nodes.degree[item.index], "edge")
        : [tree.members(item), ...tree.levels[item.tier].central[item.index]].join(", ");
    byId("hint").textContent = `${tree.title(item)}: ${facts}`;
  }

  private press(event: KeyboardEvent): void {
    const step = PAN / zoomTransform(this.canvas).k;
    const pan = (x: number, y: number) => (): void => this.zoom.translateBy(this.selection, x * step, y * step);
    const scale = (factor: number) => (): void => this.zoom.scaleBy(this.selection, factor);
    const actions: Record<string, (() => void) | undefined> = {
      ArrowLeft: pan(1, 0),
      ArrowRight: pan(-1, 0),
      ArrowUp: pan(0, 1),
      ArrowDown: pan(0, -1),
      "+": scale(ZOOM),
      "=": scale(ZOOM),
      "-": scale(1 / ZOOM),
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    action?.();
    if (action) event.preventDefault();
  }
}
