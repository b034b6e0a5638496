// What the Rust side writes into the page. Lengths are in cm.

type Point = [number, number, number];
type Colour = [number, number, number];
type Pair = [string, string];

interface Report {
  title: string;
  headline: Pair[];
  notes: string[];
  event: EventData;
  sections: { title: string; notes: string[]; cards: Card[] }[];
  summary: string;
}

interface EventData {
  tracks: Track[];
  /** The ids of the tracks that were thinned out. */
  omitted: number[];
  /** Base64 of little-endian 16-bit x, y and z: the clusters of each track in turn, and then the others. */
  clusters: string;
  unitsPerCm: number;
  /** In a time frame, a cluster on no track has no z. */
  isFrame: boolean;
  chamber: Chamber;
}

/** The first and last rows and the z of the two ends, in cm; the sectors on a side, and the azimuth of the first. */
interface Chamber {
  inner: number;
  outer: number;
  ends: [number, number];
  sectors: number;
  axis: number;
  isCurved: boolean;
}

/** In the global frame, going outward. `heading` is the azimuth at `start`, and `length` is in the x-y plane. */
interface Helix {
  start: Point;
  heading: number;
  curvature: number;
  tanLambda: number;
  length: number;
}

interface Track {
  id: number;
  helix: Helix;
  /** How many of `EventData.clusters` are its own. */
  drawn: number;
  sector: number;
  qOverPt: number | null;
  qVariance: number;
  eta: number;
  phi: number;
  dca: [number, number];
  dedx: number | null;
  time: number;
  chi2: number;
  ndf: number;
  clusters: number;
  flags: number;
  firstLeg: number;
  leg: number;
  /** How many its particle has, whether or not they are drawn. */
  legs: number;
}

interface Axis {
  label: string;
  min: number;
  max: number;
  isLog: boolean;
}

interface Bin {
  x: [number, number];
  value: number;
  interval: [number, number] | null;
}

interface Series {
  name: string;
  bins: Bin[];
}

interface Cell {
  x: [number, number];
  y: [number, number];
  count: number;
}

type Plot = { x: Axis; y: Axis } & (
  | { kind: "histogram" | "points"; series: Series[] }
  | { kind: "density"; cells: Cell[] }
);

type Card = { title: string; caption: string } & (
  | Plot
  | { kind: "times"; bars: [string, number][] }
  | { kind: "table"; rows: [string, string, string][] }
);
