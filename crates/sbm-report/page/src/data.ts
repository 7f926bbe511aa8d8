/** What the page is given. `src/page/content.rs` of the crate explains each column. */

export interface Overview {
  title: string;
  summary: string[];
  nodes: number;
  edges: number;
  /** What one group is called, and several, and one of their members. */
  noun: [string, string, string];
  /** The nodes have places of their own. Discs may then overlap, and none is relative to its parent. */
  isScatter: boolean;
  level: number;
  topLevelGroups: number;
  classes: string[] | null;
  palette: string[];
  nodeShare: number;
  matrix: { community: number[]; density: number[] };
}

export interface Discs {
  parent: number[];
  x: number[];
  y: number[];
  radius: number[];
  unit: number;
}

export interface Groups {
  discs: Discs;
  number: number[];
  size: number[];
  guests: number[];
  shared: number[];
  parts: number[];
  inside: number[];
  confidence: number[];
  central: string[][];
  closest: number[][];
}

export interface Nodes {
  discs: Discs;
  name: string[];
  degree: number[];
  confidence: number[];
  edges: number[];
  away: [number, number, number][];
}

export type MapData = [Overview, Groups[], Nodes];

/** The names of the nodes that are not drawn, and the community of each. */
export type IndexData = [string[], number[]];

/** Reads JSON that is compressed and in base 64. */
export async function unpack<T>(source: HTMLElement): Promise<T> {
  const text = atob(source.textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
