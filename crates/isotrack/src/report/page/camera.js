// From the detector's centimetres to a canvas's pixels.

/** @typedef {"space" | "end" | "side"} Aspect */

/** The lengths here are for a chamber of this radius and drift length, in cm. */
const USUAL_CM = 250;
/** How far away the 3-D view's eye is, in cm. */
const EYE_CM = 1500;

/** Where a view starts: its turn about the vertical, its tilt, and half of the width and height that it shows. */
const START = {
  space: { turn: -0.7, tilt: 0.22, room: [400, 350] },
  end: { turn: 0, tilt: 0, room: [270, 305] },
  side: { turn: Math.PI / 2, tilt: 0, room: [285, 320] },
};

/** What the reader has done to a view. */
export class Camera {
  turn = 0;
  tilt = 0;
  zoom = 1;
  /** What is in the middle, in cm to the right of the origin and above it. */
  centre = [0, 0];

  /**
   * @param {Aspect} aspect
   * @param {Chamber} chamber
   */
  constructor(aspect, { outer, ends }) {
    this.aspect = aspect;
    this.size = (aspect === "end" ? outer : Math.max(outer, ends[1])) / USUAL_CM;
    this.reset();
  }

  reset() {
    ({ turn: this.turn, tilt: this.tilt } = START[this.aspect]);
    [this.zoom, this.centre] = [1, [0, 0]];
  }

  /**
   * Pixels per cm, on a canvas of this size.
   * @param {number} width
   * @param {number} height
   */
  scale(width, height) {
    const [across, up] = START[this.aspect].room;
    return (this.zoom * Math.min(width / across, height / up)) / (2 * this.size);
  }
}

/** A camera at one moment, on a canvas of one size. */
export class Lens {
  /** The last point that was projected. These are fields, as a million results would be a million objects. */
  u = 0.5;
  v = 0.5;

  /**
   * @param {Camera} camera
   * @param {number} width
   * @param {number} height
   */
  constructor(camera, width, height) {
    this.aspect = camera.aspect;
    this.scale = camera.scale(width, height);
    this.size = camera.size;
    this.left = width / 2 - camera.centre[0] * this.scale;
    this.top = height / 2 + camera.centre[1] * this.scale;
    this.sinTurn = Math.sin(camera.turn);
    this.cosTurn = Math.cos(camera.turn);
    this.sinTilt = Math.sin(camera.tilt);
    this.cosTilt = Math.cos(camera.tilt);
    this.perspective = this.aspect === "space" ? 1 / (EYE_CM * camera.size) : 0;
    /** The side view shows the distance from the beam line, with the sign of y. */
    this.folds = this.aspect === "side";
  }

  /**
   * Sets `u` and `v`.
   * @param {ArrayLike<number>} points
   * @param {number} at the index of the point's x
   */
  project(points, at) {
    const x = points[at];
    const z = points[at + 2];
    let y = points[at + 1];
    if (this.folds) y = (y < 0 ? -1 : 1) * Math.sqrt(x * x + y * y);
    const toward = z * this.cosTurn - x * this.sinTurn;
    const size = this.scale / (1 - (toward * this.cosTilt + y * this.sinTilt) * this.perspective);
    this.u = this.left + size * (x * this.cosTurn + z * this.sinTurn);
    this.v = this.top - size * (y * this.cosTilt - toward * this.sinTilt);
  }

  /**
   * Visits the straight pieces of a path, but not the side view's jump between its halves.
   * @param {ArrayLike<number>} path
   * @param {(u0: number, v0: number, u1: number, v1: number) => void} visit
   */
  trace(path, visit) {
    for (let at = 0; at < path.length; at += 3) {
      const { u, v } = this;
      this.project(path, at);
      if (at > 0 && !(this.folds && path[at - 2] < 0 !== path[at + 1] < 0)) visit(u, v, this.u, this.v);
    }
  }
}
