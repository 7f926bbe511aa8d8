import { type MapData, unpack } from "./data";
import { byId, counted } from "./dom";
import { MapView } from "./map";
import { addMatrix } from "./matrix";
import { Panel } from "./panel";
import { addSearch } from "./search";
import { type Item, Tree, WHOLE } from "./tree";

async function main(): Promise<void> {
  const tree = new Tree(await unpack<MapData>(byId("map-data")));
  const { title, noun, edges } = tree.overview;
  document.title = byId("title").textContent = title;
  byId("counts").textContent = `${tree.members(WHOLE)}, ${counted(edges, "edge")}`;
  const query = byId<HTMLInputElement>("query");
  query.placeholder = query.ariaLabel = `Find a ${noun[2]} by name`;
  byId("hint").textContent = `Click a ${noun[0].toLowerCase()} to open it. Scroll to zoom.`;
  const go = (item: Item, note?: string): void => {
    map.show(item);
    panel.show(item);
    if (note) panel.note(note);
  };
  const [map, panel] = [new MapView(tree, go), new Panel(tree, go)];
  addSearch(tree, go);
  addMatrix(tree, go);
  go(WHOLE);
}

void main();
