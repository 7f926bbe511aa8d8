/** The adjacency matrix. */

import { byId } from "./dom";
import { type Item, type Tree, WHOLE } from "./tree";

export function addMatrix(tree: Tree, go: (item: Item) => void): void {
  const [canvas, note] = [byId<HTMLCanvasElement>("matrix"), byId("matrix-note")];
  const { community, density } = tree.overview.matrix;
  const cells = community.length;
  canvas.width = canvas.height = cells;
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  density.forEach((hundredths, cell) => {
    [pen.fillStyle, pen.globalAlpha] = [hundredths < 0 ? "#b06a2c" : "#08457e", hundredths === 0 ? 0 : 0.08 + 0.0092 * Math.abs(hundredths)];
    pen.fillRect(cell % cells, Math.floor(cell / cells), 1, 1);
  });
  const enmity = density.some((hundredths) => hundredths < 0) ? " Brown is enmity." : "";
  const legend = `Rows and columns are the nodes, in community order. Darker cells hold more edges.${enmity}`;
  const at = (offset: number): number => community[Math.max(0, Math.min(cells - 1, Math.floor((offset / canvas.clientWidth) * cells)))];
  note.textContent = legend;
  canvas.addEventListener("mousemove", ({ offsetX, offsetY }) => {
    note.textContent = `${legend} Here: from community ${tree.communityName(at(offsetY))} to ${tree.communityName(at(offsetX))}.`;
  });
  canvas.addEventListener("mouseleave", () => (note.textContent = legend));
  canvas.addEventListener("click", ({ offsetY }) => go(tree.community(at(offsetY)) ?? WHOLE));
}
